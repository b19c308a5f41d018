"""YAML from files that anyone may have written."""

import re

from memgit.memory import limits


class YamlError(ValueError):
    """The message never quotes the text, which may hold a secret."""

    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


def load_yaml(text: str) -> object:
    import yaml  # Most recalls read no YAML, and the import is a tenth of their time.

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = aliases = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            aliases += isinstance(event, yaml.AliasEvent)
            if depth > limits.NESTING:
                raise YamlError(f"it is nested more than {limits.NESTING} deep")
            if aliases > limits.YAML_ALIASES:
                raise YamlError(f"it has more than {limits.YAML_ALIASES} aliases")
        return yaml.load(text, loader)
    except YamlError:
        raise
    except yaml.MarkedYAMLError as error:
        problem = re.sub(r" '[^']{4,}'", "", error.problem or "it is not valid YAML")
        raise YamlError(problem, error.problem_mark.line + 1 if error.problem_mark else 1) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError):
        # PyYAML lets the errors of int(), date() and the like through.
        raise YamlError("it holds a character, number or date that YAML cannot read") from None


def dump_yaml(value: object) -> str:
    import yaml

    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False, default_flow_style=False, width=10_000)
