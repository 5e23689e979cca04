"""Guesses at the column that holds the group, and at the others that could."""

from explain_audit.read.columns import hints
from explain_audit.read.columns.crossing import determines
from explain_audit.read.guessing.cases import Layout, lay_out
from explain_audit.read.guessing.survey import Survey

_MOST_TRIED = 6


class Groups:
    """Lays the study out for each column that could be the group."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._layouts: dict[str, Layout] = {}

    def _laid_out(self, names: list[str]) -> list[Layout]:
        for name in set(names[:_MOST_TRIED]) - set(self._layouts):
            self._layouts[name] = lay_out(self.survey, [name])
        return [self._layouts[name] for name in names[:_MOST_TRIED]]

    def swapped(self) -> Layout | None:
        """The likeliest column that looks like a person's group, and is crossed with the cases."""
        layouts = self._laid_out(self.survey.personal)
        return next(iter(_fullest(list(filter(self._has_cases, layouts)))), None)

    def _has_cases(self, layout: Layout) -> bool:
        return layout.is_crossed and bool(self.survey.impersonal(layout.scenario))

    def last_resort(self) -> Layout | None:
        """Where no column both looks like a group and behaves as one, one that does either."""
        layouts = self._laid_out(self.survey.personal)
        named = [each for each in layouts if hints.says_only(each.group[0], "group")]
        return (
            next((e for e in named if e.scenario), None)
            or self._unlabelled()
            or next(iter(layouts), None)
        )

    def _unlabelled(self) -> Layout | None:
        survey = self.survey

        def is_possible(name: str) -> bool:
            known = hints.is_outcome(name) or hints.suggests(name, "run case")
            known |= survey.is_measurement(name) or survey.is_model(name)
            counts = survey[name].is_counter and (survey[name].distinct > 2 or name == "file")
            return survey.has_few(name) and not known and not counts

        names = list(filter(is_possible, (*survey.free, *survey.names)))
        names.sort(key=lambda n: (survey[n].is_numeric, n not in survey.names, survey[n].distinct))
        crossed = _fullest([e for e in self._laid_out(names) if self._has_cases(e)])
        # An outcome that only follows the group is missing from some cases.
        filled = {e.group[0]: e.n_cells / e.n_cases / survey.count(e.group) for e in crossed}
        enough = 0.85 * max([0.8, *filled.values()])
        return next((each for each in crossed if filled[each.group[0]] > enough), None)

    def besides(self, layout: Layout) -> list[str]:
        """The other columns that could be audited on the same cases. None is an outcome."""
        survey = self.survey
        groups, facts = survey.cells(layout.group), survey.impersonal(layout.scenario)

        def is_set(name: str) -> bool:
            codes = survey[name].codes
            is_shared = name in (*layout.shared, *layout.scenario, *layout.match)
            follows = determines(groups, codes) or determines(codes, groups)
            return (is_shared or follows) and not any(survey.fixes(name, fact) for fact in facts)

        names = [name for name in survey.personal if name not in layout.group and is_set(name)]
        return [
            other.group[0]
            for other in self._laid_out(names)
            if (other.is_crossed or other.group[0] in layout.scenario)
            and (survey.impersonal(other.scenario) or not facts)
            and other.n_cells * 2 > layout.n_cells
        ]


def _fullest(layouts: list[Layout]) -> list[Layout]:
    """A fact of the case, such as a patient's age, leaves far fewer cells than what was swapped."""
    most = max((each.n_cells for each in layouts), default=0)
    return [each for each in layouts if each.n_cells * 2 > most]
