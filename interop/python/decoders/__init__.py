"""Second opinions on witnesses, from decoders that Stempel does not use.

Each module has breaks(writer, reader, witness). It raises unless the writer can
write the witness, and tells whether the reader fails on it or misreads it.
"""

from dataclasses import dataclass, field


@dataclass
class Source:
    text: str
    imports: dict[str, str] = field(default_factory=dict)
