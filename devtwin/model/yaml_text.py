"""YAML in which every value is text: the id 4.10 is not the number 4.1, and `no` is a word."""

from typing import Any

import yaml


class _Loader(yaml.composer.Composer, yaml.CBaseLoader):
    """libyaml parses ten times as fast, but nesting would overflow the stack of its composer."""

    def __init__(self, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)


def parse_yaml(text: str) -> Any:
    """Raises `ValueError` if it is not YAML, and `RecursionError` if it is nested too deeply."""
    try:
        return _Loader(text).get_single_data()
    except yaml.YAMLError as error:
        raise ValueError(error) from None
