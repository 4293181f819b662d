"""YAML text to nodes, which know their lines, and data back to text."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import SafeRepresenter
from ruamel.yaml.resolver import Resolver
from ruamel.yaml.tag import Tag

MAX_YAML_VALUES = 500_000  # with every alias written out
MAX_YAML_DEPTH = 200
TEXT, FLAG = Tag(suffix="tag:yaml.org,2002:str"), Tag(suffix="tag:yaml.org,2002:bool")
# YAML 1.2 reads these as text, and an agent's untyped option would take the text "no" for true.
FLAG_WORDS = {spelling for word in ("yes", "no", "on", "off") for spelling in (word, word.title(), word.upper())}


class _Resolver(Resolver):
    """YAML 1.2, whatever version a file declares. It limits nesting, which would overflow the C parser's stack."""

    _depth = 0
    processing_version = (1, 2)

    def __init__(self, **_: object) -> None:
        super().__init__()

    def descend_resolver(self, current_node: Any, current_index: Any) -> None:
        self._depth += 1
        if self._depth > MAX_YAML_DEPTH:
            raise RecursionError(f"nested more than {MAX_YAML_DEPTH} deep")

    def ascend_resolver(self) -> None:
        self._depth -= 1

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return FLAG if value in FLAG_WORDS and implicit[0] else super().resolve(kind, value, implicit)


class _Representer(SafeRepresenter):
    def represent_str(self, data: str) -> Any:
        return self.represent_scalar(TEXT, data, style="'" if data in FLAG_WORDS else None)


_Representer.add_representer(str, _Representer.represent_str)


def compose(text: str) -> Node | None:
    """The document's root, or None if there is none. Raises `YAMLError`, or `RecursionError` if it is too deep."""
    try:
        root = _yaml(pure=False).compose(text)
    except YAMLError:
        # The C parser is four times as fast, but refuses some valid YAML, such as [localhost:8000].
        parser = _yaml(pure=True)
        parser.composer.warn_double_anchors = False
        root = parser.compose(text)
    if root is not None:
        _check_nodes(root)
    return root


def construct(root: Node) -> Any:
    """Dictionaries, lists and scalars."""
    return _yaml(pure=True).constructor.construct_document(root)


def dump(data: Any) -> str:
    """Keys stay in order, and a list or mapping of scalars is on one line."""
    writer, text = _yaml(pure=False), io.StringIO()
    writer.Representer, writer.default_flow_style, writer.width = _Representer, None, 120
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.dump(data, text)
    return text.getvalue()


def _yaml(pure: bool) -> YAML:
    yaml = YAML(typ="safe", pure=pure)
    yaml.Resolver = _Resolver
    return yaml


def _check_nodes(root: Node) -> None:
    """Refuse a key given twice, and aliases that multiply without end."""
    pending, count = [root], 1
    while pending:
        node = pending.pop()
        children = node.value if isinstance(node, SequenceNode) else []
        if isinstance(node, MappingNode):
            children = [child for pair in node.value for child in pair]
            seen = set()
            for key in (key for key, _ in node.value if isinstance(key, ScalarNode)):
                if key.value in seen:
                    raise MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        count += len(children)
        if count > MAX_YAML_VALUES:
            raise MarkedYAMLError(problem=f"more than the limit of {MAX_YAML_VALUES:,} values")
        pending += children
