"""Keeps secrets that travel in addresses out of the log."""

import logging
import re

_TOKEN = re.compile(r"\b(invite|voter)=[^&\s\"']+")


class HideTokens(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _TOKEN.sub(r"\1=…", record.getMessage()), None
        return True
