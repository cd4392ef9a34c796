"""The Sprig library, which Argo offers as `sprig.NAME(...)`."""

from .containers import CONTAINERS
from .dates import DATES
from .encodings import ENCODINGS
from .numbers import NUMBERS
from .regexes import REGEXES
from .strings import STRINGS
from .versions import VERSIONS
from .words import WORDS

SPRIG = CONTAINERS | DATES | ENCODINGS | NUMBERS | REGEXES | STRINGS | VERSIONS | WORDS

REFUSED = {
    name: reason
    for reason, names in {
        "Argo removes it too; pass the value as a parameter": "env expandenv",
        "an expression cannot use the network; look it up in a task": "getHostByName",
        "make keys, certificates and password hashes in a task": (
            "bcrypt htpasswd derivePassword encryptAES decryptAES genPrivateKey buildCustomCert genCA genCAWithKey "
            "genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey"
        ),
        "it names Go's types; use `type()` or `sprig.kindOf()`": "typeOf typeIs typeIsLike",
        "use `sprig.regexFind()` and `+`, or a task": "urlParse urlJoin",
    }.items()
    for name in names.split()
}
