"""Policies whose calls cost money: what a command has spent on one, and the replies that it need not buy again."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock
from pydantic import BaseModel

from flyproof.agents.agent import Agent, AgentUnavailableError
from flyproof.core.errors import InputError
from flyproof.core.storage import Document, write_file

REPLIES = "replies"  # the folder in a run that has a file for each


class HaltedError(AgentUnavailableError):
    """No more calls can be made for now, as when the budget is spent. The run stops, and can be resumed."""


class Reply(Document):
    """What a model answered to one request."""

    text: str
    model: str = ""  # as the server names it, which may be more exact than the name that was asked for
    prompt_tokens: int = 0
    reply_tokens: int = 0
    seconds: float = 0.0  # that the request took, without any wait for a rate limit or an outage
    cut_short: bool = False  # by the limit on its length


@dataclass(frozen=True)
class Exchange:
    """One request and its reply, for the episode's record."""

    time: float  # s, of the observation
    image: bytes  # the JPEG file that was sent
    prompt: tuple[tuple[str, str], ...]  # each message's role and text
    reply: Reply
    point: tuple[float, float] | None = None  # as shares of the image's width and height, from its top left corner
    fault: str = ""  # why the reply could not be read


class Account(BaseModel):
    """Of one command."""

    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    model: str = ""  # that gave the replies so far
    folders: list[Path] = []  # of replies. All are read, and the first is written.


@dataclass(frozen=True)
class Ledger:
    """An account and a cache that a command's workers share, through a scratch folder."""

    folder: Path

    @classmethod
    def open(cls, folder: Path, earlier: Sequence[Path] = ()) -> "Ledger":
        """A new one in an empty folder, which reuses the replies in the `earlier` folders."""
        account = Account(folders=[folder / REPLIES, *(each.absolute() for each in earlier)])
        (folder / REPLIES).mkdir()
        (folder / "account.json").write_text(account.model_dump_json(), "utf-8")
        return cls(folder)

    @contextmanager
    def account(self) -> Iterator[Account]:
        """Nobody else has it meanwhile, and changes to it are kept."""
        path = self.folder / "account.json"
        with filelock.FileLock(path.with_suffix(".lock")):
            account = Account.model_validate_json(path.read_bytes())
            yield account
            write_file(path, account.model_dump_json().encode())

    def keep_in(self, folder: Path) -> None:
        """Put the replies so far in that folder, and all later ones."""
        with self.account() as account:
            shutil.copytree(account.folders[0], folder, dirs_exist_ok=True)
            account.folders.insert(0, folder.absolute())

    def reply(self, key: str, buy: Callable[[], Reply], shared: Path | None = None) -> Reply:
        """The reply that is kept under `key`, or else a new one. `shared` is a further folder to read and write."""
        name = f"{key}.json"
        # Or workers that warm up on one episode would each pay, and a model that samples would give them two answers.
        with filelock.FileLock(self.folder / f"{key[:3]}.lock"):
            with self.account() as account:
                found = {folder: _read(folder / name) for folder in filter(None, [*account.folders, shared])}
            reply = next(filter(None, found.values()), None) or buy()
            with self.account() as account:
                if reply.model and account.model not in ("", reply.model):
                    raise HaltedError(
                        f"the server now answers as {reply.model!r}, and the earlier replies are from "
                        f"{account.model!r}, so their results cannot be mixed"
                    )
                account.model = reply.model or account.model
                for folder in filter(None, [account.folders[0], shared]):
                    if not found.get(folder):
                        folder.mkdir(parents=True, exist_ok=True)
                        write_file(folder / name, reply.encode())
            return reply


class MeteredAgent(Agent):
    """It waits out its service's rate limits and outages by itself, so no deadline is held over its calls.

    Under `--batch`, each episode is flown by a shallow copy.
    """

    ledger: Ledger  # a run replaces it with the one that its workers share
    timeout: float  # wall-clock s for one request; a slower one counts as an outage
    exchanges: list[Exchange]  # since `reset`
    took: float = 0.0  # s that the model took over the latest answer, whenever that was bought
    rehearsing: bool = False  # True keeps its replies apart from those that are scored, for their times are not typical


def _read(path: Path) -> Reply | None:
    with suppress(InputError):  # absent, or damaged and so bought again
        return Reply.read(path)
    return None
