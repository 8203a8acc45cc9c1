# shellcheck shell=bash disable=SC2034,SC2154
# The set-up that every run.sh shares. It reads TASK, RECIPE, ROOT and the recipe's defaults, and
# leaves $exp, $train_cmd, $cuda_cmd, $corpus_options and the functions `begin` and `plan`.

usage="usage: $0 [options]

  --corpus PATH     a label table, ComParE package, folder of classes or Kaldi data;
                    by default the one that --dir remembers, or else a synthetic demo
  --dir DIR         where data/ and exp/ go (default: the recipe's folder)
  --stage N         start at this stage, from 0 to 8
  --stop-stage N    end after this stage
  --config FILE     lay a YAML file over conf/$TASK.yaml; may be repeated
  --systems A,B     run only these systems, and what they need
  --folds K         cross-validate over K folds of speakers
  --nj N            jobs at a time (default: the cores, up to 8)
  --cmd CMD         a launcher, in place of those in cmd.sh

Corpus options (docs/corpora.md):
  --columns file=HEADER,label=HEADER,speaker=HEADER
  --speaker-pattern REGEX | --utt2spk FILE | --no-speakers
  --target class|number   what the labels are
  --map OLD=NEW,... rename or merge labels; an empty NEW leaves those clips out
  --tier NAME       the tier of TextGrid or ELAN files that holds the labels
  --skip-bad        leave out unusable clips, and list them"

_refuse() {
  printf 'error: %s\n' "$1" >&2
  exit 2
}

# A recipe's folder may hold its own cmd.sh or conf, in place of the link to the shared one.
_own() { if [[ -e $RECIPE/$1 ]]; then printf %s "$RECIPE/$1"; else printf %s "$ROOT/$1"; fi; }

# shellcheck source=path.sh
. "$(_own path.sh)"
export PARALING_KINDS=${PARALING_KINDS:-$(realpath -m -- "$(_own local)/kinds")}
columns='' target='' map='' tier='' speaker_pattern='' utt2spk='' no_speakers=false skip_bad=false
# shellcheck source=utils/parse_options.sh
. "$ROOT/utils/parse_options.sh"
# shellcheck source=cmd.sh
. "$(_own cmd.sh)"

(($# == 0)) || _refuse "unexpected argument '$1'. A corpus is given with --corpus PATH."
[[ $stage == [0-8] ]] || _refuse "--stage takes a number from 0 to 8, not '$stage'."
[[ $stop_stage =~ ^(0|[1-9][0-9]{0,5})$ ]] || _refuse "--stop-stage takes a number, not '$stop_stage'."
((stage <= stop_stage)) || _refuse "--stage $stage comes after --stop-stage $stop_stage."
[[ $nj =~ ^([1-9][0-9]{0,8})?$ ]] || _refuse "--nj takes a number of 1 or more, not '$nj'."
[[ -n $dir ]] || _refuse "--dir needs a folder."

if [[ -z $nj ]]; then
  nj=$(getconf _NPROCESSORS_ONLN)
  nj=$((nj < 8 ? nj : 8))
fi
train_cmd=${cmd:-$train_cmd}
cuda_cmd=${cmd:-${cuda_cmd:-$train_cmd}}
[[ $dir != -* ]] || dir=./$dir

corpus_options=(--corpus="$corpus" --columns="$columns" --speaker-pattern="$speaker_pattern")
corpus_options+=(--utt2spk="$utt2spk" --target="$target" --map="$map" --tier="$tier")
! $no_speakers || corpus_options+=(--no-speakers)
! $skip_bad || corpus_options+=(--skip-bad)

_experiment=(--systems="$systems" ${folds:+--folds="$folds"} -- "$(_own conf)/$TASK.yaml")
for _file in ${config[@]+"${config[@]}"}; do
  # A conf that comes with the recipe is found from anywhere, unless the user has one of that name.
  [[ -e $_file || ! -f $(_own "$_file") ]] || _file=$(_own "$_file")
  _experiment+=("$_file")
done

# The lock on descriptor 9 keeps a second run out of $dir until this one and its steps have ended.
mkdir -p "$dir"
exec 9>>"$dir/.lock"
exp=$dir/exp/$(open_experiment.py --lock 9 "${_experiment[@]}")
export PARALING_RECIPE_PID=$$

# Lists the tasks that the systems need, in $exp/plan, unless no stage after 0 is to run.
plan() {
  ((stop_stage > 0)) && [[ $_planned == no ]] || return 0
  ((stage == 0)) || prepare_data.py --check "${corpus_options[@]}" "$TASK" "$dir" || exit
  plan_experiment.py --stage "$stage" --exp="$exp" "${_experiment[@]}" || exit
  _planned=yes
}
_planned=no

# begin N TITLE: succeeds if stage N is to run. No stage ever follows an earlier run's plan.
begin() {
  (($1 >= stage && $1 <= stop_stage)) || return 1
  (($1 == 0)) || plan
  printf '== Stage %s: %s\n' "$1" "$2" >&2
}
