"""Ready-made problems. Each works as it stands, and is there to be rewritten."""

from dataclasses import dataclass

INTRODUCTION = """\
Write each answer in its cell, run the cell, and then run the check below it. Marking runs further \
checks. Answers must be right to within 0.01% unless a problem says otherwise, so do not round."""
SETUP = "import numpy as np\n\nfrom course import Case, check"


@dataclass(frozen=True)
class Template:
    """A problem's texts, with NAME for its function or variable. A written one has no `test`."""

    question: str
    answer: str
    test: str = ""
    why: str = ""


FUNCTION = Template(
    question="Return the odds on an event that has probability `p`.",
    answer="""\
def NAME(p):
    ### BEGIN SOLUTION
    return p / (1 - p)
    ### END SOLUTION""",
    test="""\
check("NAME", Case((0.2,), 0.25, {"those are the odds against": 4}))
### BEGIN HIDDEN TESTS
check("NAME", Case((0.5,), 1), Case((0,), 0))
### END HIDDEN TESTS""",
    why="The odds are the chance that it happens over the chance that it does not.",
)

SAMPLER = Template(
    question="""\
Write a Metropolis random walk on the target whose log is `log_f`. Proposal `i` adds `jumps[i]` to \
the present point, and is accepted if `uniforms[i]` is below the acceptance probability. Return \
one draw for each proposal, without the start. Use nothing from `course`.""",
    answer="""\
def NAME(log_f, start, jumps, uniforms):
    ### BEGIN SOLUTION
    theta, draws = start, []
    for jump, u in zip(jumps, uniforms, strict=True):
        if np.log(u) < log_f(theta + jump) - log_f(theta):
            theta = theta + jump
        draws.append(theta)
    return draws
    ### END SOLUTION""",
    test="""\
check(
    "NAME",
    Case(
        (lambda x: -abs(x), 2.0, [-2, 1, 0.25], [0.9, 0.5, 0.6]),
        [0, 0, 0.25],
        {"the second proposal should have been rejected": [0, 1, 1.25]},
    ),
    forbid="course",
)
### BEGIN HIDDEN TESTS
check(
    "NAME",
    Case((lambda x: -5000 - x**2 / 2, 0.0, [1, 1, 3], [0.5, 0.2, 0.1]), [1, 2, 2]),
    forbid="course",
)
### END HIDDEN TESTS""",
    why="A rejected proposal repeats the present point. Compare logs, or the ratio may be 0/0.",
)

VALUE = Template(
    question="Set `NAME` to the probability that two fair dice both show a six, to within 1%.",
    answer="""\
NAME = ...
### BEGIN SOLUTION
NAME = 1 / 36
### END SOLUTION""",
    test="""\
### BEGIN HIDDEN TESTS
check("NAME", 1 / 36, rtol=0.01, mistakes={"that is for one die": 1 / 6})
### END HIDDEN TESTS""",
    why="The dice are independent, so their probabilities multiply.",
)

CHOICE = Template(
    question="""\
A posterior for a mean rests on 100 readings. What do 300 more do to its sd? Set `NAME` to one \
letter, in quotes.

- `"a"`: they leave it as it is
- `"b"`: they halve it
- `"c"`: they quarter it""",
    answer="""\
NAME = ...
### BEGIN SOLUTION
NAME = "b"
### END SOLUTION""",
    test="""\
check("NAME", choices=["a", "b", "c"])
### BEGIN HIDDEN TESTS
check("NAME", "b", choices=["a", "b", "c"], mistakes={"that is the variance": "c"})
### END HIDDEN TESTS""",
    why="With a vague prior, the sd falls as one over the root of the number of readings.",
)

WRITTEN = Template(
    question="In about 50 words: why can a probability density be greater than 1?",
    answer="""\
A density is probability for each unit of the parameter. Only its area is a probability, so a \
narrow density must be tall.

**Rubric**

- Full marks: it is the area that is a probability, not the height.""",
)

TEMPLATES = {
    "function": FUNCTION,
    "sampler": SAMPLER,
    "value": VALUE,
    "choice": CHOICE,
    "written": WRITTEN,
}
