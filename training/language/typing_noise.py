"""Making a drawn instruction look typed in a hurry, without changing what it means."""

import random
import re
from collections.abc import Sequence
from functools import partial

from flyproof.training.language.grammar import Span

_SHORT = """
    to=2,2,too for=4 you=u your=ur please=pls,plz and=&,n,+,nd at=@ forward=fwd,fwd,fw forwards=fwd backwards=bwd,bkwd
    back=bk,bck down=dn,dwn left=lft,lt,l right=rt,rite,r,rgt through=thru,thro between=btwn,btw,b/w the=da,teh
    around=arnd,round with=w/,w without=w/o then=thn,than from=frm,form of=o number=no.,#,nr,num level=lvl people=ppl
    something=smth,sth,somethin are=r altitude=alt height=ht,hgt minimum=min maximum=max straight=str8,strait
    before=b4 wait=w8 position=pos about=abt towards=twd until=til,till blue=blu green=grn yellow=ylw,yel black=blk
    white=wht purple=purp orange=org,orng aisle=isle,ailse where=were there=their past=passed heading=hdg
    distance=dist speed=spd radius=rad,r return=rtn centre=ctr clockwise=clkwise nearest=nrst next=nxt near=nr
    battery=batt
"""
SHORT_FORMS = {word: tuple(forms.split(",")) for word, forms in re.findall(r"(\w+)=(\S+)", _SHORT)}
FILLERS = ("um", "uh", "like", "just", "please", "now", "er", "kinda", "really", "basically", "actually", "pls", "ok")
DROPPED = ("the", "a", "an", "your", "is", "that", "you", "its")
_RETYPED = re.compile(r"(?<![\w'])[a-z]+(?![\w'])|[,.;:?](?!\d)")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {key: row[max(at - 1, 0) : at] + row[at + 1 : at + 2] for row in _KEY_ROWS for at, key in enumerate(row)}


def hurry(spans: Sequence[Span], rng: random.Random, words: Sequence[str]) -> list[Span]:
    """Each habit is drawn once for the whole instruction. Some of `words` stray in, as unseen words would."""

    def habit(share: float, rate: float) -> float:
        return rate if rng.random() < share else 0.0

    slips, shortens, drops = habit(0.25, 0.15), habit(0.15, 0.45), habit(0.25, 0.85)
    unpunctuated, strays = habit(0.15, 0.9), habit(0.15, 0.08)

    def retype(in_quantity: bool, match: re.Match[str]) -> str:
        word = match[0]
        if not word[0].isalpha():
            return word if in_quantity or rng.random() >= unpunctuated else " "
        if not in_quantity:
            if word in DROPPED and rng.random() < drops:
                return ""
            if word in SHORT_FORMS and rng.random() < shortens:
                return rng.choice(SHORT_FORMS[word])
            if len(word) > 1 and rng.random() < strays:
                return f"{word} {rng.choice(FILLERS if rng.random() < 0.5 else words)}"
        return misspell(word, rng) if len(word) > 2 and rng.random() < slips else word

    return [span._replace(text=_RETYPED.sub(partial(retype, bool(span.role)), span.text)) for span in spans]


def misspell(word: str, rng: random.Random) -> str:
    at = rng.randrange(1 if rng.random() < 0.9 else 0, len(word))
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    slips = [head + tail, head + tail[:1] + letter + tail[1:], head + letter + letter + tail]
    if len(word) > 3:
        near = rng.choice(_NEIGHBOURS[letter])
        slips += [head + near + tail, head + letter + near + tail, head + tail, slips[1]]
        slips.append(
            head + rng.choice("aeiou") + tail if letter in "aeiouy" else word[0] + re.sub("[aeiou]", "", word[1:])
        )
    return rng.choice(slips)
