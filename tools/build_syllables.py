"""Rebuild lexicons/syllables.txt.gz from the CMU Pronouncing Dictionary.

    python tools/build_syllables.py cmudict.dict

Line n of the output holds the words whose first pronunciation has n syllables.
"""

import gzip
import sys
from collections import defaultdict
from pathlib import Path


def main(dictionary: str) -> None:
    words = defaultdict(list)
    for line in Path(dictionary).read_text(encoding="utf-8").splitlines():
        word, *phones = line.partition("#")[0].split()
        if word.replace("'", "").isalpha():
            words[max(sum(phone[-1].isdigit() for phone in phones), 1)].append(word)
    text = "\n".join(" ".join(sorted(words[count])) for count in range(1, max(words) + 1))
    target = Path(__file__).parents[1] / "lexicons" / "syllables.txt.gz"
    target.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1])
