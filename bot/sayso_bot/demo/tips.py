"""What the playground suggests trying."""

from sayso.config.catalog import Catalog
from sayso_bot.playground import Tip

STARTER_TIPS = [
    Tip(
        "Ask an agent for a refund",
        "It looks up the order, drafts a reply, and proposes a refund.",
        "/sayso run refund order=ORD-12345 amount=150",
        "U0REQUESTER",
    ),
    Tip(
        "Question the agent",
        "On the refund's card, choose ⋯ and Ask…, and type “did you check for an earlier refund?” "
        "It answers in the thread, and the card stays open.",
        user="U0APPROVER",
    ),
    Tip(
        "Answer as the Approver",
        "The Requester cannot approve their own run. Stop and restart the demo first if you "
        "like: the card will still work.",
        user="U0APPROVER",
    ),
    Tip(
        "Say it in plain words",
        "A mention starts an agent. Its card and its answer come in the thread, where you can "
        "mention it again to carry on.",
        "@sayso refund order ORD-12345",
        "U0REQUESTER",
        answerer="U0APPROVER",
    ),
    Tip(
        "Let one go stale",
        "This one needs two people. Move the clock on a day, at the top, and it reaches the Lead.",
        "/sayso run refund order=ORD-77700 amount=900",
        "U0REQUESTER",
    ),
    Tip(
        "Open the app's Home",
        "What waits on you and, for an operator, what is in trouble.",
        user="U0LEAD",
        opens_home=True,
    ),
    Tip("See what is waiting", "Stale questions come first.", "/sayso status"),
    Tip(
        "Approve a deploy",
        "A plain approval, with no model. Missing values open a form.",
        "/sayso run deploy",
        "U0REQUESTER",
        answerer="U0APPROVER",
    ),
    Tip(
        "Go through two levels",
        "The Approver is looked up as the manager. Then it is Finance's turn, on the same card.",
        "/sayso run expense what=Laptops amount=7200",
        "U0REQUESTER",
        answerer="U0APPROVER",
    ),
    Tip(
        "Gate an MCP tool",
        "A real MCP server starts. Its read runs at once, and its write waits for a person.",
        '/sayso run note text="No deploys on Friday"',
        "U0REQUESTER",
        answerer="U0APPROVER",
    ),
    Tip(
        "Allow the next ones too",
        "Choose Approve and allow… on the card. The same note again then runs without asking.",
        '/sayso run note text="Backup checked"',
        "U0REQUESTER",
        answerer="U0APPROVER",
    ),
    Tip(
        "Reconcile two spreadsheets",
        "Use the form's sample files, or your own. What does not match folds into one review.",
        "/sayso run reconcile",
        "U0REQUESTER",
        answerer="U0APPROVER",
    ),
    Tip("Have a conversation", "It goes on in your messages with sayso.", "/sayso run intake"),
    Tip(
        "Step through a script",
        "It asks inside a loop.",
        "/sayso run rollout version=2.4.1",
        "U0REQUESTER",
        answerer="U0APPROVER",
    ),
    Tip("Try one alone", "A question that you may answer yourself.", "/sayso run hello"),
]


def tips_for(catalog: Catalog) -> list[Tip]:
    """For a configuration of one's own."""
    own = [
        Tip(
            f"Start {name}",
            each.parsed.description,
            f"/sayso run {name}",
            "U0REQUESTER",
            "U0APPROVER",
        )
        for name, each in list(catalog.definitions.items())[:8]
    ]
    starts = ("/sayso run", "@sayso")
    return own + [tip for tip in STARTER_TIPS if not (tip.command or "").startswith(starts)]
