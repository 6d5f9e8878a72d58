"""The question that an agent asks at its `max_cost`."""

from sayso.records.effects import Ask
from sayso.records.spending import Budget, Spending, dollars

GO_ON = "Go on"


def question(budget: Budget, spent: Spending, max_cost: float) -> tuple[Ask, Budget]:
    """Also gives the budget that holds if the answer is to go on."""
    text, terms, more = "", [], budget.replace()
    if spent.unpriced_calls and not budget.unpriced:
        text = (
            "The cost of some of the agent's model calls is unknown, so sayso cannot hold it to "
            f"its max_cost of {dollars(max_cost)}."
        )
        terms.append(
            "If it goes on, calls of unknown cost do not count towards max_cost. "
            "A model's price can be set under model.prices in sayso.yaml."
        )
        more.unpriced = True
    if budget.is_reached_by(spent):
        text = f"The agent has spent {dollars(spent.known_cost)}, and its max_cost is "
        text += f"{dollars(max_cost)}."
        terms.insert(0, f"It will ask again after another {dollars(max_cost)}.")
        more.ceiling = spent.known_cost + max_cost
    ask = Ask(
        purpose="cost",
        text=f"{text} Should it go on?",
        summary=" ".join([f"So far: {spent.text()}.", *terms]),
        options=[GO_ON, "Stop"],
        words=False,
    )
    return ask, more
