# shellcheck shell=bash
# Completes placeviz and placeviz-cli. Commands, options and their choices are read from --help.

_placeviz() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} help choices
  help=$(LC_ALL=C "$1" --help 2>/dev/null)

  # Bash makes three words of --placer=search.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if [[ $word == -* ]]; then
    choices=$(sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")
  elif [[ $before == --machine ]]; then
    choices="auto local TF_CONFIG"
  elif [[ $before =~ ^--[a-z0-9-]+$ ]]; then
    choices=$(sed -nE "/^  $before=[a-z]+\|/ { s/^[^=]*=([^ ]*).*/\1/; y/|/ /; p }" <<<"$help")
  elif ((COMP_CWORD == 1)); then
    choices=$(sed -nE '/^Commands:/,/^$/ s/^  ([a-z]+).*/\1/p' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _placeviz placeviz placeviz-cli
