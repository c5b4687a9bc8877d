"""The papers' own figures."""

COSTS = 1, 9, 999

# Sakkis et al., Table 1.
BEST_WORDS = """language ! university remove free linguistic your you click money sell english @
million our income today market advertise get business product just edu guarantee linguistics
internet bulk company % save papers conference day $ mailing win thousand now purchase earn best de
buy easy dollar com every hundred customer""".split()

# Their Tables 3 and 4, by λ: the settings, then recall and precision in percent, and TCR.
MEMORY = {
    1: ({"k": 8, "attributes": 600}, 88.60, 97.39, 7.18),
    9: ({"k": 2, "attributes": 700}, 81.93, 98.79, 3.64),
    999: ({"k": 7, "attributes": 600}, 59.91, 100.0, 2.49),
}
BAYES = {
    1: ({"attributes": 100}, 82.35, 99.02, 5.41),
    9: ({"attributes": 100}, 77.57, 99.45, 3.82),
    999: ({"attributes": 300}, 63.67, 100.0, 2.86),
}

# Gómez Hidalgo et al., Tables 1 to 3: recall, precision and weighted accuracy on W, H and WH.
SPAMBASE = {
    (1, "bayes"): ((0.97, 0.74, 0.85), (0.31, 0.80, 0.69), (0.97, 0.73, 0.84)),
    (1, "memory"): ((0.79, 0.85, 0.86), (0.72, 0.83, 0.83), (0.75, 0.87, 0.85)),
    (1, "tree"): ((0.78, 0.87, 0.86), (0.81, 0.90, 0.88), (0.85, 0.89, 0.89)),
    (1, "rules"): ((0.81, 0.87, 0.87), (0.73, 0.86, 0.84), (0.89, 0.91, 0.92)),
    (9, "bayes"): ((0.97, 0.74, 0.78), (0.23, 0.76, 0.90), (0.97, 0.74, 0.78)),
    (9, "tree"): ((0.55, 0.96, 0.95), (0.41, 0.96, 0.95), (0.71, 0.96, 0.96)),
    (9, "rules"): ((0.59, 0.98, 0.96), (0.23, 0.93, 0.93), (0.71, 0.98, 0.97)),
    (999, "bayes"): ((0.18, 0.79, 0.96), (0.23, 0.76, 0.90), (0.97, 0.74, 0.78)),
    (999, "tree"): ((0, 0, 0.99),) * 3,
    (999, "rules"): ((0, 0, 0.99),) * 3,
}
