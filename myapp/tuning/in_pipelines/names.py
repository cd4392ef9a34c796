"""What a task's study is called."""

from myapp.names import NAME_LENGTH


def study_name(text: str) -> str:
    plain = "".join(each if each.isprintable() and each != "/" else " " for each in text)
    return plain.strip()[:NAME_LENGTH].strip(". ") or "study"
