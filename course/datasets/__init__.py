"""Small published tables. Each function returns a `Dataset`, whose columns are attributes."""

from course.datasets.dataset import Dataset

__all__ = [
    "Dataset",
    "air_conditioners",
    "arbuthnot",
    "berkeley",
    "bioassay",
    "cavendish",
    "coal",
    "doctors",
    "eight_schools",
    "faithful",
    "galton",
    "horse_kicks",
    "insulation",
    "mendel",
    "michelson",
    "newcomb",
    "paris_births",
    "placenta_previa",
    "rat_tumours",
    "reed_frogs",
    "remission",
    "school_spending",
    "streptomycin",
    "weldon",
]


def arbuthnot() -> Dataset:
    """Christenings of boys and girls in London in each year from 1629 to 1710.

    J. Arbuthnot (1710), An argument for Divine Providence, Philosophical Transactions 27, 186-190.
    The counts for 1704 repeat those for 1674, which is probably a copying error.

    >>> arbuthnot().columns
    ['year', 'boys', 'girls']
    """
    return Dataset("arbuthnot", arbuthnot.__doc__)


def bioassay() -> Dataset:
    """Deaths among animals given four doses of a compound; log_dose is ln(dose in g/ml).

    A. Racine, A. P. Grieve, H. Flühler and A. F. M. Smith (1986), Bayesian methods in practice,
    Applied Statistics 35, 93-150, as given by Gelman et al., Bayesian Data Analysis, 3rd edition.

    >>> bioassay().columns
    ['log_dose', 'animals', 'deaths']
    """
    return Dataset("bioassay", bioassay.__doc__)


def michelson() -> Dataset:
    """Five experiments of 20 runs on the speed of light in air; speed is km/s less 299,000.

    A. A. Michelson (1882), Experimental determination of the velocity of light,
    Astronomical Papers 1, 109-145. The runs were made in 1879.

    >>> michelson().columns
    ['experiment', 'speed']
    """
    return Dataset("michelson", michelson.__doc__)


def paris_births() -> Dataset:
    """Girls and boys born in Paris from 1745 to 1770.

    Studied by P.-S. Laplace (1781), Mémoire sur les probabilités, as given by Gelman et al.,
    Bayesian Data Analysis, 3rd edition.

    >>> paris_births().columns
    ['girls', 'boys']
    """
    return Dataset("paris_births", paris_births.__doc__)


def placenta_previa() -> Dataset:
    """Girls among births with placenta previa, from an early German study.

    As given by Gelman et al., Bayesian Data Analysis, 3rd edition, section 2.4.

    >>> placenta_previa().columns
    ['girls', 'births']
    """
    return Dataset("placenta_previa", placenta_previa.__doc__)


def cavendish() -> Dataset:
    """29 measurements of the mean density of the Earth, as a multiple of that of water.

    H. Cavendish (1798), Experiments to determine the density of the Earth, Philosophical
    Transactions 88, 469-526. Use the column measured. He measured the third value as 4.88 but
    added it up as 5.88, and the column density has that slip, which gives his average of 5.48.

    >>> cavendish().columns
    ['measured', 'density']
    """
    return Dataset("cavendish", cavendish.__doc__)


def newcomb() -> Dataset:
    """66 timings of light over a fixed path; deviation is nanoseconds less 24,800.

    Made by S. Newcomb in 1882, as given by S. M. Stigler (1977), Do robust estimators work with
    real data?, Annals of Statistics 5, 1055-1098, where the true value is put at 33.02.

    >>> newcomb().columns
    ['deviation']
    """
    return Dataset("newcomb", newcomb.__doc__)


def mendel() -> Dataset:
    """639 pea plants, counted by genotype for seed shape (A is round) and colour (B is yellow).

    G. Mendel (1866), Versuche über Pflanzen-Hybriden: the three-factor cross, summed over its third
    factor, as given by R. A. Fisher (1936), Annals of Science 1, 115-137.

    >>> mendel().columns
    ['shape', 'colour', 'plants']
    """
    return Dataset("mendel", mendel.__doc__)


def galton() -> Dataset:
    """Heights in inches, grouped by the inch, of 928 adults and the average of their parents'.

    F. Galton (1886), Regression towards mediocrity in hereditary stature, Journal of the
    Anthropological Institute 15, 246-263. Women's heights were multiplied by 1.08.

    >>> galton().columns
    ['parent', 'child']
    """
    return Dataset("galton", galton.__doc__)


def air_conditioners() -> Dataset:
    """Hours between failures of the air conditioning in two Boeing 720 aircraft, sorted by size.

    F. Proschan (1963), Theoretical explanation of observed decreasing failure rate, Technometrics
    5, 375-383. The aircraft are the seventh and ninth of Cox and Snell, Applied Statistics.

    >>> air_conditioners().columns
    ['aircraft', 'hours']
    """
    return Dataset("air_conditioners", air_conditioners.__doc__)


def horse_kicks() -> Dataset:
    """Soldiers killed by horse kicks in each of 14 Prussian army corps, yearly from 1875 to 1894.

    L. von Bortkiewicz (1898), Das Gesetz der kleinen Zahlen.

    >>> horse_kicks().columns
    ['year', 'corps', 'deaths']
    """
    return Dataset("horse_kicks", horse_kicks.__doc__)


def coal() -> Dataset:
    """Dates, in years, of 191 British coal-mine explosions of 1851-1962 that killed ten or more.

    R. G. Jarrett (1979), A note on the intervals between coal-mining disasters, Biometrika 66,
    191-193. Two fell on the same day.

    >>> coal().columns
    ['date']
    """
    return Dataset("coal", coal.__doc__)


def eight_schools() -> Dataset:
    """The effect of coaching on a test score in eight schools, with its standard error, in points.

    D. B. Rubin (1981), Estimation in parallel randomized experiments, Journal of Educational
    Statistics 6, 377-401, rounded as by Gelman et al., Bayesian Data Analysis, 3rd edition.

    >>> eight_schools().columns
    ['school', 'effect', 'se']
    """
    return Dataset("eight_schools", eight_schools.__doc__)


def faithful() -> Dataset:
    """272 eruptions of Old Faithful: each duration, and the wait for the next, in minutes.

    As given by W. Härdle (1991), Smoothing Techniques with Implementation in S.

    >>> faithful().columns
    ['duration', 'wait']
    """
    return Dataset("faithful", faithful.__doc__)


def weldon() -> Dataset:
    """How many of 26,306 throws of 12 dice had each number of fives and sixes; 10 means 10 or more.

    Thrown by W. F. R. Weldon, as given by K. Pearson (1900), Philosophical Magazine 50, 157-175.

    >>> weldon().columns
    ['successes', 'throws']
    """
    return Dataset("weldon", weldon.__doc__)


def school_spending() -> Dataset:
    """Spending and mean SAT score in the 50 US states, 1994-95.

    spending is thousands of dollars a pupil, and takers the percentage of eligible pupils who sat
    the test. D. L. Guber (1999), Getting what you pay for: the debate over equity in public school
    expenditures, Journal of Statistics Education 7(2).

    >>> school_spending().columns
    ['state', 'spending', 'takers', 'score']
    """
    return Dataset("school_spending", school_spending.__doc__)


def insulation() -> Dataset:
    """Weekly gas use in one English house, before and after its walls were insulated.

    gas is thousands of cubic feet, and temperature is °C outside. Recorded by D. Whiteside in the
    1960s, as given by Hand, Daly, McConway, Lunn and Ostrowski, A Handbook of Small Data Sets
    (1993).

    >>> insulation().columns
    ['insulated', 'temperature', 'gas']
    """
    return Dataset("insulation", insulation.__doc__)


def berkeley() -> Dataset:
    """Applications to Berkeley's six largest graduate departments in 1973; women is 1 or 0.

    P. J. Bickel, E. A. Hammel and J. W. O'Connell (1975), Sex bias in graduate admissions: data
    from Berkeley, Science 187, 398-403.

    >>> berkeley().columns
    ['department', 'women', 'applied', 'admitted']
    """
    return Dataset("berkeley", berkeley.__doc__)


def doctors() -> Dataset:
    """Deaths from coronary disease among British doctors; age is the middle of a ten-year group.

    R. Doll and A. B. Hill (1966), Mortality of British doctors in relation to smoking, National
    Cancer Institute Monograph 19, 205-268, as given by N. E. Breslow (1985).

    >>> doctors().columns
    ['age', 'smoker', 'person_years', 'deaths']
    """
    return Dataset("doctors", doctors.__doc__)


def rat_tumours() -> Dataset:
    """Female rats with a tumour in 71 untreated groups. The last is the current experiment.

    R. E. Tarone (1982), The use of historical control information in testing for a trend in
    proportions, Biometrics 38, 215-220, as given by Gelman et al., Bayesian Data Analysis.

    >>> rat_tumours().columns
    ['rats', 'tumours']
    """
    return Dataset("rat_tumours", rat_tumours.__doc__)


def reed_frogs() -> Dataset:
    """Reed frog tadpoles that survived in each of 48 tanks, with predators (1) or without (0).

    J. R. Vonesh and B. M. Bolker (2005), Compensatory larval responses shift trade-offs associated
    with predator-induced hatching plasticity, Ecology 86, 1580-1591.

    >>> reed_frogs().columns
    ['tadpoles', 'predators', 'survivors']
    """
    return Dataset("reed_frogs", reed_frogs.__doc__)


def streptomycin() -> Dataset:
    """Patients with tuberculosis, after six months of bed rest alone or with streptomycin.

    improved counts better chest X-rays. Medical Research Council (1948), Streptomycin treatment of
    pulmonary tuberculosis, British Medical Journal 2, 769-782.

    >>> streptomycin().columns
    ['arm', 'patients', 'improved', 'deaths']
    """
    return Dataset("streptomycin", streptomycin.__doc__)


def remission() -> Dataset:
    """Weeks in remission from leukaemia, for 21 patients given 6-mercaptopurine and 21 controls.

    Where relapsed is 0, the patient was still in remission when last seen. E. A. Gehan (1965), A
    generalized Wilcoxon test for comparing arbitrarily singly-censored samples, Biometrika 52,
    203-223.

    >>> remission().columns
    ['treated', 'weeks', 'relapsed']
    """
    return Dataset("remission", remission.__doc__)
