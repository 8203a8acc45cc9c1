# shellcheck shell=bash
# Puts the steps, the utilities and the project's Python on the path.
PARALING_ROOT=$(CDPATH='' cd -- "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]:-$0}")")" && pwd)
export PARALING_ROOT
export PATH=$PARALING_ROOT/steps:$PARALING_ROOT/local:$PARALING_ROOT/utils:$PATH
export PYTHONUTF8=1
if [[ -d $PARALING_ROOT/steps/libs ]]; then
  export PYTHONPATH=$PARALING_ROOT/steps/libs${PYTHONPATH:+:$PYTHONPATH}
fi
if [[ -d $PARALING_ROOT/.venv ]]; then
  export PATH=$PARALING_ROOT/.venv/bin:$PATH
fi
