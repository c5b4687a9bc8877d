"""Debian's Weka, as an oracle and a peer for the second paper's learners."""

import re
import subprocess
from pathlib import Path

import numpy as np

JAR = Path("/usr/share/java/weka.jar")
CLASSIFIERS = {
    "bayes": ["weka.classifiers.bayes.NaiveBayes"],
    "memory": ["weka.classifiers.lazy.IBk", "-K", "5"],
    "tree": ["weka.classifiers.trees.J48"],
    "rules": ["weka.classifiers.rules.PART"],
}


def write_arff(path, values, labels):
    columns = [f"@attribute a{number} numeric" for number in range(values.shape[1])]
    header = "\n".join(["@relation mail", *columns, "@attribute spam {0,1}", "@data"])
    np.savetxt(path, np.column_stack([values, labels]), "%.7g", ",", header=header, comments="")
    return path


def run(method, *options):
    command = ["java", "-cp", JAR, *CLASSIFIERS[method], *options]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def predictions(method, train, test):
    output = run(method, "-t", train, "-T", test, "-p", "0")
    return np.array(re.findall(r"(?m)^\s*\d+\s+\d:\d\s+\d:(\d)", output)) == "1"


def fitting_seconds(method, train):
    """Weka's own figure, which leaves out starting Java and reading the file."""
    return float(re.search(r"build model: ([\d.]+) seconds", run(method, "-t", train, "-no-cv"))[1])
