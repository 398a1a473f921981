"""Data sets that R and its recommended packages ship. None is in the bundled course."""

from benchmarks.audit.catalogue import Dataset, Model


def name_rows(source: str, column: str) -> str:
    return f"cbind({column} = rownames({source}), {source})"


def tabulate_series(series: str, column: str) -> str:
    return f"data.frame(year = as.numeric(time({series})), {column} = as.numeric({series}))"


DATASETS = [
    Dataset(
        "mtcars",
        "mtcars",
        [Model("mpg", "wt + factor(cyl)"), Model("am", "wt", "logit")],
        "package copy",
        programs={"r": ["data(mtcars)\nresult <- lm(mpg ~ wt + factor(cyl), mtcars)"]},
    ),
    Dataset(
        "cars",
        "cars",
        [Model("dist", "speed + I(speed^2)"), Model("dist", "speed", "gamma_log")],
        "duplicate rows",
        programs={"r": ['data("cars")\nresult <- lm(dist ~ poly(speed, 2), cars)']},
    ),
    Dataset(
        "huron",
        tabulate_series("LakeHuron", "level"),
        [Model("level", "year")],
        "large mean, time column",
        identifier="year",
        programs={
            "r": ["huron$t <- seq_len(nrow(huron))\nresult <- lm(level ~ t, huron)"],
            "python": ['huron["t"] = np.arange(len(huron))\nresult = smf.ols("level ~ t", huron).fit()'],
        },
    ),
    Dataset("nile", tabulate_series("Nile", "flow"), [Model("flow", "year")], "time column", identifier="year"),
    Dataset("discoveries", tabulate_series("discoveries", "n"), [Model("n", "year", "poisson")], "time column", "year"),
    Dataset("uspop", tabulate_series("uspop", "people"), [Model("log(people)", "year")], "time column", "year"),
    Dataset("longley", "longley", [Model("Employed", "GNP + Year + Unemployed")], "collinear, time column", "Year"),
    Dataset("morley", "transform(morley, Speed = Speed + 299000)", [Model("Speed", "factor(Expt)")], "large mean"),
    Dataset("beaver", "beaver2", [Model("temp", "activ")], "large mean, time column"),
    Dataset("forbes", "MASS::forbes", [Model("bp", "log(pres)")], "large mean"),
    Dataset(
        "sleep_pairs",
        "with(sleep, transform(data.frame(id = 1:10, first = extra[1:10], second = extra[11:20]), "
        "gain = second - first))",
        [Model("gain", "1"), Model("second", "first")],
        "10 rows, identifier, derived column",
        identifier="id",
        programs={
            "r": ["result <- lm(I(second - first) ~ 1, sleep_pairs)"],
            "python": ['result = smf.ols("I(second - first) ~ 1", sleep_pairs).fit()'],
        },
    ),
    Dataset(
        "doctors",
        "transform(boot::breslow[1:4], age = as.numeric(as.character(age)), rate = 1000 * y / n)",
        [Model("y", "age + smoke", "poisson", exposure="n")],
        "10 rows, derived column",
        programs={"r": ["result <- glm(rate ~ age + smoke, poisson, doctors, weights = n / 1000)"]},
    ),
    Dataset("formaldehyde", "Formaldehyde", [Model("optden", "carb")], "6 rows"),
    Dataset("women", "women", [Model("weight", "height")], "near-perfect fit"),
    Dataset(
        "indometh",
        "transform(Indometh, conc = conc * 1e-6, time = time * 3600)",
        [Model("conc", "log(time)"), Model("conc", "time", "gamma_log")],
        "tiny units, identifier",
    ),
    Dataset("rock", "rock", [Model("shape", "area + peri")], "tiny units"),
    Dataset(
        "states",
        "data.frame(state = state.name, region = state.region, state.x77)",
        [Model("Life_Exp", "Population + Area + Murder")],
        "large mean, tiny units, identifier",
        identifier="state",
    ),
    Dataset("swiss", name_rows("swiss", "province"), [Model("Fertility", "Education + Catholic")], "", "province"),
    Dataset("mammals", name_rows("MASS::mammals", "species"), [Model("log(brain)", "log(body)")], "", "species"),
    Dataset("hills", name_rows("MASS::hills", "race"), [Model("time", "dist + climb")], "outlier", "race"),
    Dataset(
        "anorexia",
        "transform(MASS::anorexia, gain = Postwt - Prewt)",
        [Model("gain", "Treat"), Model("Postwt", "Prewt + Treat + Prewt:Treat")],
        "derived column",
        programs={
            "r": ["anorexia$change <- anorexia$Postwt - anorexia$Prewt\nresult <- lm(change ~ Treat, anorexia)"],
            "python": ['result = smf.ols("I(Postwt - Prewt) ~ Treat", anorexia).fit()'],
        },
    ),
    Dataset(
        "airquality",
        "airquality",
        [Model("Ozone", "Solar_R + Temp + Wind"), Model("Ozone", "Temp", "gamma_log")],
        "missing values, time column",
        programs={"r": ["result <- lm(Ozone ~ Solar_R + Temp + Wind, na.omit(airquality))"]},
    ),
    Dataset("survey", "MASS::survey", [Model("Height", "Sex + Wr_Hnd + Age")], "missing values"),
    Dataset(
        "biopsy",
        "transform(MASS::biopsy, diagnosis = class, class = NULL)",
        [Model("diagnosis", "V6 + V1", "logit", success="malignant")],
        "missing values",
    ),
    Dataset("lung", "survival::lung", [Model("time", "factor(ph_ecog) + age")], "rare level, missing values"),
    Dataset(
        "cars93",
        # A column of numbers with one word among them ("rotary") is rejected when the course is read.
        "with(MASS::Cars93, data.frame(Make, Price, Cylinders = paste0('c', Cylinders), Horsepower, Weight, MPG.city))",
        [Model("Price", "Horsepower + Cylinders"), Model("MPG_city", "Weight", "gamma")],
        "rare level, identifier",
        identifier="Make",
    ),
    Dataset("iris", "iris", [Model("Sepal_Length", "Petal_Length + Species")], "duplicate rows"),
    Dataset("toothgrowth", "ToothGrowth", [Model("len", "supp + dose + supp:dose")]),
    Dataset("plantgrowth", "PlantGrowth", [Model("weight", "group")]),
    Dataset("faithful", "faithful", [Model("eruptions", "waiting")]),
    Dataset("cats", "MASS::cats", [Model("Sex", "Bwt", "probit", success="M")]),
    Dataset("puromycin", "Puromycin", [Model("rate", "I(1/conc) + state", "gamma")]),
    Dataset("rubber", "MASS::Rubber", [Model("loss", "hard + tens", "inverse_gaussian_log")]),
    Dataset("wtloss", "MASS::wtloss", [Model("Weight", "Days", "gaussian_log")], "large mean, time column"),
    Dataset(
        "chick_means",
        "do.call(rbind, by(ChickWeight, ChickWeight$Time, \\(d) with(d, data.frame("
        "day = Time[1], weight = round(mean(weight), 2), chicks = length(weight)))))",
        [Model("weight", "day", weights="chicks")],
        "weights, time column",
    ),
    Dataset("infert", "infert", [Model("case", "spontaneous + induced", "logit")], "identifier"),
    Dataset("pima", "MASS::Pima.tr", [Model("type", "glu + bmi", "logit", success="Yes")]),
    Dataset("nodal", "boot::nodal", [Model("r", "xray + acid", "cloglog")], "constant column"),
    Dataset(
        "snails",
        "transform(MASS::snails, share = Deaths / N)",
        [Model("Deaths", "Species + Exposure + Rel_Hum", "logit", trials="N")],
        "derived column",
        programs={"r": ["result <- glm(share ~ Species + Exposure + Rel_Hum, binomial, snails, weights = N)"]},
    ),
    Dataset("downs", "boot::downs.bc", [Model("r", "age", "quasibinomial", trials="m")], "tiny units"),
    Dataset(
        "titanic",
        "as.data.frame(Titanic)",
        [Model("Survived", "Class + Sex + Age", "logit", weights="Freq", success="Yes")],
        "frequency table",
        programs={
            "r": [
                "people <- titanic[rep(seq_len(nrow(titanic)), titanic$Freq), ]\n"
                "result <- glm(factor(Survived) ~ Class + Sex + Age, binomial, people)"
            ]
        },
    ),
    Dataset(
        "haireye",
        "as.data.frame(HairEyeColor)",
        [Model("Freq", "Hair + Eye + Sex", "poisson")],
        "frequency table",
        programs={
            "r": [
                "counts <- as.data.frame(xtabs(Freq ~ Hair + Eye + Sex, haireye))\n"
                "result <- glm(Freq ~ Hair + Eye + Sex, poisson, counts)"
            ]
        },
    ),
    Dataset("sprays", "InsectSprays", [Model("count", "spray", "poisson"), Model("count", "spray", "quasipoisson")]),
    Dataset(
        "ships",
        "subset(MASS::ships, service > 0)",
        [Model("incidents", "type + year", "quasipoisson", exposure="service")],
    ),
    Dataset("quakes", "quakes", [Model("stations", "mag", "negative_binomial")]),
    Dataset("traffic", "MASS::Traffic", [Model("y", "limit + factor(year)", "negative_binomial")], "time column"),
    Dataset("cloth", "boot::cloth", [Model("y", "x", "poisson_identity")]),
    Dataset(
        "cholesterol",
        "head(subset(survival::nafld2, test %in% c('hdl', 'chol')), 50000)",
        [Model("value", "test + days")],
        "50,000 rows, identifier",
        sample_rate=0.3,
    ),
    Dataset(
        "exercise",
        "transform(na.omit(MASS::survey[c('Exer', 'Age', 'Sex')]), Exer = match(Exer, c('None', 'Some', 'Freq')))",
        [Model("Exer", "Age + Sex", "ordinal"), Model("Exer", "Sex + Age", "multinomial")],
        "ordered categories",
    ),
    Dataset(
        "heights",
        "transform(na.omit(MASS::survey[c('Exer', 'Height', 'Age')]), Exer = match(Exer, c('None', 'Some', 'Freq')))",
        [Model("Exer", "Age + Height", "ordinal"), Model("Exer", "Age + Height", "multinomial")],
        "ordered categories, large mean",
    ),
    Dataset(
        "tumours",
        "subset(survival::bladder1, stop > 0 & enum == 1, c(recur, number, size))",
        [Model("recur", "size + number", "zero_inflated", suffix=" | number")],
        "excess zeros",
    ),
    Dataset(
        "absences",
        "MASS::quine",
        [
            Model("Days", "Sex + Eth", "zero_inflated", suffix=" | 1"),
            Model("Days", "Lrn + Eth", "hurdle", suffix=" | Eth"),
        ],
        "excess zeros",
    ),
    Dataset(
        "orthodont",
        "as.data.frame(nlme::Orthodont)[-c(3, 10, 50), ]",
        [Model("distance", "age + Sex", "linear_mixed", suffix=" + (1 | Subject)")],
        "unbalanced clusters",
    ),
    Dataset(
        "oats",
        "setNames(as.data.frame(nlme::Oats), c('Block', 'Variety', 'nitro', 'crop'))",  # `yield` is Python's keyword
        [Model("crop", "nitro", "linear_mixed", suffix=" + (1 | Block/Variety)")],
        "nested clusters",
    ),
    Dataset(
        "oxboys",
        "as.data.frame(nlme::Oxboys)",
        [Model("height", "age", "linear_mixed", suffix=" + (age | Subject)")],
        "random slopes",
    ),
    Dataset(
        "seizures",
        "transform(MASS::epil[c('y', 'subject', 'lbase', 'period')], many = as.numeric(y > 4))",
        [
            Model("y", "period + lbase", "poisson_mixed", suffix=" + (1 | subject)"),
            Model("many", "lbase", "logit_mixed", suffix=" + (1 | subject)"),
        ],
        "clusters",
    ),
]
