# shellcheck shell=bash
# Sets a script's variables from its options, and leaves the other arguments in "$@".
#
#   usage="usage: $0 [--stop-stage N] [--config FILE]... [--no-speakers] DIR"
#   stop_stage=8          # --stop-stage 3 or --stop-stage=3; the last value wins
#   config=()             # an array collects every value
#   no_speakers=false     # true or false; --no-speakers alone means true
#   . utils/parse_options.sh
#
# The options are the lower-case variables that are set at that point. Values are never
# evaluated. --help prints $usage or, without one, the comment at the top of the script.

_options_refuse() {
  printf 'error: %s\n' "$1" >&2
  exit 2
}

_options_nearest() {
  # shellcheck disable=SC2046  # One word for each name.
  python3 -c 'import sys; from paraling.errors import nearest
print(nearest(sys.argv[1], ["--" + name.replace("_", "-") for name in sys.argv[2:]]))' \
    "$1" $(compgen -v | grep '^[[:lower:]]') 2>/dev/null || echo "--help lists the valid ones."
}

# Found first, so that a text option does not become a switch when it is given "true".
_switches=" "
for _variable in $(compgen -v); do
  case ${!_variable-} in true | false) _switches+="$_variable " ;; esac
done

while [[ ${1-} == -?* ]]; do
  _option=${1%%=*}
  case $_option in
    --) shift; break ;;
    -h | --help)
      printf '%s\n' "${usage:-$(sed -n '1d; /^#/!q; /^# shellcheck/d; s/^# \{0,1\}//p' "$0")}"
      exit 0
      ;;
  esac

  _variable=${_option#--}
  _variable=${_variable//-/_}
  if [[ $_variable != [[:lower:]]* || $_variable == *[![:alnum:]_]* ]] ||
    ! declare -p "$_variable" &>/dev/null; then
    _options_refuse "unknown option $_option. $(_options_nearest "$_option")"
  fi

  _kind=text
  if [[ $(declare -p "$_variable") == "declare -a"* ]]; then
    _kind=list
  elif [[ $_switches == *" $_variable "* ]]; then
    _kind=switch
  fi

  if [[ $1 == *=* ]]; then
    _value=${1#*=}
  elif [[ $_kind == switch && ${2-} != true && ${2-} != false ]]; then
    _value=true
  elif [[ $# -lt 2 || $2 == --* ]]; then
    _options_refuse "$_option needs a value."
  else
    _value=$2
    shift
  fi
  shift

  if [[ $_kind == list ]]; then
    # Only the checked name is expanded here; the value stays a variable.
    eval "$_variable+=(\"\$_value\")"
  elif [[ $_kind == switch && $_value != true && $_value != false ]]; then
    _options_refuse "$_option takes true or false, not '$_value'."
  else
    printf -v "$_variable" %s "$_value"
  fi
done
unset _switches _option _variable _kind _value
unset -f _options_refuse _options_nearest
