"""Whether a command got through by overriding a safety check. That is never a correction to pass on."""

import re
from collections.abc import Iterator

from projmem.learning.wrong_commands import INCIDENTAL
from projmem.model.command_line import Invocation, invocations, is_flag
from projmem.model.command_patterns import matching, variables
from projmem.model.command_runners import layers
from projmem.model.patterns import lazy_pattern

_AS_ROOT = frozenset(("sudo", "doas", "su", "pkexec", "runas"))
_CHECK = (
    r"(?:verif|check|hook|test|lint|ssl|tls|cert|gpg|sign|sandbox|audit|strict|frozen|immutable|secur|valid"
    r"|auth|sum|cov|vet|fail|error|warn|confirm|preserve|reject|husky|lefthook|locked)[a-z]*"
)
# These read the name of a flag or variable as `_setting` spells it. An override is not shown even if the
# failed command had it too.
_OVERRIDE = lazy_pattern(
    r"\b(?:force(?!-colou?r)|insecure|unsafe|danger[a-z]*|bypass|privileged|admin|trusted-host|break-system"
    r"|data-loss|auto-approve|hooks-?path|no-?verify|hard$)\b"
    rf"|\b{_CHECK}=(?:0|false|no|off|none)$"
)
# A leniency may be the team's habit, so it counts only when it is what changed.
_LENIENCY = lazy_pattern(
    r"\b(?:skip[a-z]*|ignore[a-z]*|allow|override|overwrite|yes|deselect|exclude|exit-zero|continue-on"
    r"|update-snapshots?|snapshot-update|cap-lints|max-warnings|fail-(?:under|never)|unconfined)\b"
    rf"|^(?:y|short|ci=(?:0|false|)|(?:user|u)=(?:0|root))$|\b(?:w?no|disable|without)-?(?:[a-z]+-)?{_CHECK}"
    rf"|\b{_CHECK}-disabled?\b|^disable\b"
)
# A flag that asks for a check, so that leaving it out overrides one.
_PRECAUTION = lazy_pattern(
    r"^(?:dry-run|check|verify|strict|locked|frozen|immutable|ff-only|require|gpg-sign|sign|deny|race|werror"
    r"|max-warnings|(?:cov-)?fail|force-with-lease|atomic)\b"
)
# Short flags mean different things to different programs.
_SHORT_OVERRIDES = (
    *("git -f", "git branch -D", "git branch -M", "git commit -n", "git push +*", "curl -k"),
    *("npm -f", "pnpm -f", "docker rm -f", "docker rmi -f", "make -i", "mvn -fn", "gradle* -x"),
    *("jest -u", "vitest -u", "npm test -u", "yarn test -u", "pnpm test -u", "chmod 777"),
)
_REFUSAL = lazy_pattern(
    r"(?i)\b(?:hooks?|pre-(?:commit|push|receive)|rejected|protected|refusing|failed to push|overwritten"
    r"|policy|signature|checksum|integrity|vulnerab\w+|data loss|threshold)\b"
)


def _setting(word: str) -> str:
    """`-DskipTests` is `skip-tests`, and `GIT_SSL_NO_VERIFY=1` is `git-ssl-no-verify=1`."""
    word = re.sub(r"^-D(?=[a-z])", "", word).lstrip("-")
    return re.sub(r"[_.]|(?<=[a-z])(?=[A-Z])", "-", word).lower()


def _settings(call: Invocation) -> Iterator[str]:
    yield from map(_setting, variables(call))
    for word in call.words[1:] if call.program not in INCIDENTAL else ():
        if is_flag(word) or re.match(r"[\w.-]+=\S*$", word):  # git -c http.sslVerify=false
            yield _setting(word)


def _all_settings(command: str) -> set[str]:
    return {setting for call in invocations(command, in_arguments=True) for setting in _settings(call)}


def has_override(command: str) -> bool:
    programs = {
        name
        for call in invocations(command, in_arguments=True)
        for name in (*call.wrappers, *(layer.program for layer in layers(call)))
    }
    return (
        not _AS_ROOT.isdisjoint(programs)
        or any(map(_OVERRIDE.search, _all_settings(command)))
        or any(matching(pattern, command) for pattern in _SHORT_OVERRIDES)
    )


def overrides_a_check(failed: str, worked: str) -> bool:
    before, after = _all_settings(failed), _all_settings(worked)
    kept = {setting.partition("=")[0] for setting in after}
    return (
        has_override(worked)
        or any(map(_LENIENCY.search, after - before))
        or any(_PRECAUTION.match(each) for each in before if each.partition("=")[0] not in kept)
    )


def is_refusal(line: str) -> bool:
    """Whether the error is a check saying no. Any flag that gets past it overrides it, whatever its name."""
    return bool(_REFUSAL.search(line))
