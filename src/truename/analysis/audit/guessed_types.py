"""A second look at the sites whose receiver a checker may have typed by its first value alone.

After `self.out = Mail()` a checker resolves `self.out.send()` to `Mail.send`, though a subclass or a caller
puts an `Sms` there. So the receiver is followed, and a site that both classes reach is settled for neither.
"""

from __future__ import annotations

from dataclasses import replace

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.inference.evaluate import Evaluator
from truename.analysis.symbols import calls
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference, Member

_FULL_STEPS = 20_000
_QUICK_STEPS = 600


async def review(found: Findings, evaluator: Evaluator) -> None:
    """Make possible the dropped sites that ours can reach, and for an edit the results that another can."""
    if not (found.can_ask and found.main.is_member and found.main.kind != "constructor"):
        return
    # An answer with no use at all gets the member deleted, so it is worth every step.
    is_unused = all(hit.site.role == "declaration" for hit in found.verdicts.values())
    is_thorough = found.mode == "full" or is_unused
    questions = evaluator.questions
    questions.budget = _FULL_STEPS if is_thorough else _QUICK_STEPS
    settled = [use for _, use in sorted(found.uses.items()) if _is_settled_by_the_server(found, use)]
    if not (found.with_overrides and _has_namesakes(found)):
        settled = [use for use in settled if use.key not in found.verdicts]
    inside = [use for use in settled if _leads_into_the_project(found, use)]
    outside = [use for use in settled if is_thorough and not _leads_into_the_project(found, use)]
    with found.surviving():
        for use in (*inside, *outside):
            if not (questions.budget and found.has_time_to_infer):
                return
            reached, is_open = await _members_at(evaluator, use)
            tied = [place for place in reached if _is_tied(found, place)]
            if hit := found.verdicts.get(use.key):
                if len(tied) < len(reached):
                    found.verdicts[use.key] = replace(hit, reason="protocol", evidence=1, shared=True)
            elif tied:
                found.verdicts[use.key] = Hit(*use, reason="untyped", evidence=1)
            elif is_open and not questions.was_cut_short and _may_be_guessed(found, use, reached):
                found.verdicts[use.key] = Hit(*use, reason="untyped", evidence=-1)


def _is_settled_by_the_server(found: Findings, use: Use) -> bool:
    """Return whether a use of a member became a result, or was dropped, on the server's word alone."""
    (document, site), symbols = use, found.main.symbols
    resolution, hit = found.resolutions.get(use.key), found.verdicts.get(use.key)
    if resolution is None or resolution.inferred or not any(place.is_member for place in resolution.targets):
        return False
    return (
        not (hit and hit.reason)
        and site.word == found.main.name
        and site.role in ("call", "use")
        and site.receiver not in ("", *symbols.self_names)
        and not (symbols.is_super(site.receiver) or document.kind.host)
        and Inference.of(document.kind).reads_values
    )


def _has_namesakes(found: Findings) -> bool:
    """Return whether the project declares a member of our name that an edit of ours leaves as it is."""
    declared = (Place.at(d, site.offset) for d, site in found.uses.values() if site.role == "declaration")
    return any(place.is_member and not _is_tied(found, place) for place in declared)


def _leads_into_the_project(found: Findings, use: Use) -> bool:
    return any(found.call.snapshot.is_project(place.path) for place in found.resolutions[use.key].targets)


def _is_tied(found: Findings, place: Place) -> bool:
    """Return whether a member is ours, or one that an edit of ours changes too."""
    relation, is_project = found.judge.relations.get(place), found.call.snapshot.is_project(place.path)
    return found.judge.is_own(place) or (relation in ("base", "override", "mixin") and is_project)


def _may_be_guessed(found: Findings, use: Use, reached: list[Place]) -> bool:
    """Return whether the server's type is that of one value, and nothing makes the others keep to it."""
    return (
        not set(reached).isdisjoint(found.resolutions[use.key].targets)
        and _leads_into_the_project(found, use)
        and not Inference.of(use.document.kind).checks_assignments(use.document.kind)
    )


async def _members_at(evaluator: Evaluator, use: Use) -> tuple[list[Place], bool]:
    """Return the members that the known values of a site's receiver have, and whether it has other values."""
    document, site = use
    member = Member(Inference.of(document.kind).receiver_at(document, site.offset), site.word, site.offset)
    receivers = await evaluator.receivers(document, member)
    holders = (each for each in receivers.known if each.kind in ("instance", "class"))
    reached = [p for each in holders for p in (await evaluator.members.look_up(each, site.word)).declarations]
    fitting = [place for place in dict.fromkeys(reached) if not calls.would_fail(document, site, place)]
    return fitting, receivers.open and not receivers.foreign
