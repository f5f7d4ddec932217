"""Does the reply parser read real WebArena replies as the actions that were recorded for them?

python benchmarks/parser_agreement.py webarena_steps.jsonl.gz
"""

import argparse
import gzip
import json
import re

from agent import actions
from agent.errors import ActionError

# A strict reading of the recorded action alone, which shares no code with the parser.
WELL_FORMED = {
    r"click \[(\d+)\](?: where .*)?": actions.Click,
    r"hover \[(\d+)\]": actions.Hover,
    r"type \[(\d+)\] \[([^\[\]]*)\](?: \[([01])\])?": lambda bid, text, enter: actions.Fill(
        bid, text, press_enter=enter != "0"
    ),
    r"press \[(.+)\]": lambda keys: actions.Press(None, keys),
    r"scroll \[(?:direction=)?(up|down)\]": lambda way: actions.Scroll(0, 720 if way == "down" else -720),
    r"goto \[(.+)\]": actions.Goto,
    r"tab_focus \[(\d+)\]": lambda index: actions.TabFocus(int(index)),
    r"stop \[(.*)\]": actions.Answer,
    "go_back": actions.GoBack,
    "new_tab": actions.NewTab,
}


def recorded(text):
    for pattern, build in WELL_FORMED.items():
        if found := re.fullmatch(pattern, text, re.DOTALL):
            return build(*found.groups())
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", help="gzipped JSON Lines with `reply` and `action`")
    with gzip.open(parser.parse_args().steps) as lines:
        steps = [json.loads(line) for line in lines]
    agreed = well_formed = 0
    for step in steps:
        expected = recorded(step["action"])
        if expected is None:
            print(f"not well formed: {step['action']!r}")
            continue
        try:
            read = actions.parse_reply(step["reply"]).action
        except ActionError as error:
            read = error
        well_formed += 1
        agreed += read == expected
        if read != expected:
            print(f"expected {expected}, read {read}")
    print(f"{agreed} of {well_formed} well-formed replies agree ({len(steps)} replies in all)")
    raise SystemExit(agreed != well_formed)


if __name__ == "__main__":
    main()
