"""NLTK's `word_tokenize` for lower-case text, without its downloaded sentence model.

The sentence model decides which full stops become tokens. On lower-case text it consults only the three short
lists below, which are facts of NLTK's English Punkt model (Kiss and Strunk, 2006).
"""

from collections.abc import Callable
from functools import cache, lru_cache

from agent.errors import EvaluatorError

ABBREVIATIONS = """
    a.a a.c a.d a.g a.h a.m a.m.e a.s a.t adm ala ariz aug ave b.f b.v bros c c.i.t c.o.m.b c.v
    calif chg cie co col colo conn corp cos ct d d.c d.h d.w dec dr e e.f e.h e.l e.m f f.g f.j feb
    fla fri ft g g.d g.f g.k ga gen h h.c h.f h.m i.m.s ill inc j.b j.c j.j j.k j.p j.r jan jr k kan
    ky l l.a l.f l.p lt ltd m m.b.a m.d.c m.j maj messrs mg mich minn mr mrs ms n n.c n.d n.h n.j
    n.m n.v n.y nev nov oct ok okla ore p p.a.m p.m pa ph.d prof r r.a r.h r.i r.j r.k r.t rep reps
    s s.a s.a.y s.c s.g s.p.a s.s sen sep sept sr st sw t t.j tenn tues u.k u.n u.s u.s.a u.s.s.r v
    va vs vt w w.c w.r w.va w.w wash wed wis yr
"""
# A full stop between a key and one of its words ends no sentence.
COLLOCATIONS = {
    "##number##": """
        abreast aes business cbot colgate commodities cooper corrections credit dividend financing
        genentech henley insider international leisure letters notable pay-fone pegasus pepper
        review rj wedgestone who zimmer
    """,
    "b": "edelman levine smith stewart wigton",
    "i": "magnin toussie",
    "j": "aron fialka walter",
    "o": "ludcke",
}
# The only lower-case words that may start a sentence after a number or an initial.
SENTENCE_OPENERS = "administrators b-week r-revised z-holiday"


@lru_cache(maxsize=16)
def tokenize(lower_case_text: str) -> tuple[str, ...]:
    split_sentences, split_words = _splitters()
    try:
        return tuple(word for sentence in split_sentences(lower_case_text) for word in split_words(sentence))
    except TimeoutError as error:  # NLTK's own limit on one pattern.
        raise EvaluatorError(f"NLTK gave up on a text of {len(lower_case_text):,} characters.") from error


@cache
def _splitters() -> tuple[Callable[[str], list[str]], Callable[[str], list[str]]]:
    from nltk.tokenize import NLTKWordTokenizer, punkt  # type: ignore[import-untyped]

    model = punkt.PunktParameters()
    model.abbrev_types = set(ABBREVIATIONS.split())
    model.collocations = {(first, word) for first, words in COLLOCATIONS.items() for word in words.split()}
    for word in SENTENCE_OPENERS.split():
        model.add_ortho_context(word, punkt._ORTHO_BEG_LC)
    return punkt.PunktSentenceTokenizer(model).tokenize, NLTKWordTokenizer().tokenize
