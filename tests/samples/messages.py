"""Mail."""

from collections.abc import Mapping
from email.message import EmailMessage

from .compound import compound


def eml(subject: str, body: str, attachments: Mapping[str, bytes] | None = None) -> bytes:
    message = EmailMessage()
    message["From"], message["To"] = "Ann Lee <Ann@example.org>", "bob@example.org, cy@example.org"
    message["Subject"], message["Date"] = subject, "Tue, 02 Jan 2024 10:00:00 +0100"
    message["Message-ID"], message["References"] = "<2@example.org>", "<1@example.org>"
    message.set_content(body)
    for name, data in (attachments or {}).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    if attachments:
        message.set_boundary("boundary")
    return message.as_bytes()


def mbox(messages: list[bytes]) -> bytes:
    return b"\n".join(b"From ann@example.org Tue Jan  2 10:00:00 2024\n" + message for message in messages)


def msg(subject: str, body: str, attachments: Mapping[str, bytes] | None = None) -> bytes:
    texts = {"0037": subject, "1000": body, "0C1F": "ann@example.org", "0E04": "bob@example.org"}
    streams = {f"__substg1.0_{key}001F": text.encode("utf-16-le") for key, text in texts.items()}
    for number, (name, data) in enumerate((attachments or {}).items()):
        folder = f"__attach_version1.0_#{number:08X}/__substg1.0_"
        streams |= {f"{folder}3707001F": name.encode("utf-16-le"), f"{folder}37010102": data}
    return compound({"__properties_version1.0": bytes(32), **streams})
