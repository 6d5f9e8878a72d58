"""Where a moment lies on a timeline's axis."""

from bisect import bisect_right
from itertools import pairwise

from sayso.interface.views import Span, Timeline

_WIDTH, _THINNEST = 99.2, 0.8


class Scale:
    """Pauses are shortened, or a day of waiting would leave no room for a second of work."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, work = timeline, timeline.periods("working")
        ends = ((each.began, timeline.end_of(each)) for each in timeline.spans)
        self._moments = sorted({moment for pair in ends for moment in pair})
        longest, starts = timeline.seconds("working") or float("inf"), [x for x, _ in work]
        self._places, self.shortened = dict.fromkeys(self._moments[:1], 0.0), False
        for earlier, later in pairwise(self._moments):
            period = bisect_right(starts, earlier) - 1
            length = later - earlier
            if length > longest and not (period >= 0 and earlier < work[period][1]):
                self.shortened |= length > 1
                # A question gets more room than the moment between two steps.
                length = longest * (1 if length > 1 else 0.1)
            self._places[later] = self._places[earlier] + length
        self._length = max(self._places.values(), default=0) or 1

    def bar(self, span: Span) -> tuple[str, str]:
        """Its left edge and its width."""
        began, ended = (
            self._places[moment] / self._length * _WIDTH
            for moment in (span.began, self._timeline.end_of(span))
        )
        return f"{began:.2f}%", f"{max(ended - began, _THINNEST):.2f}%"
