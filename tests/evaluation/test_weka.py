import numpy as np
import pytest

from bench import weka
from dejaspam.evaluation.corpora import read_spambase
from dejaspam.evaluation.folds import folds_of
from dejaspam.evaluation.study import Study
from tests.kit import need_corpus, need_program


@pytest.mark.parametrize("method", weka.CLASSIFIERS)
def test_learners_agree_with_wekas_on_the_same_folds(tmp_path, method):
    need_program("java")
    if not weka.JAR.exists():
        pytest.skip("weka is not installed")
    data = read_spambase(need_corpus("spambase") / "spambase.data")
    folds = folds_of(data)
    run = Study(data, folds).run(method=method)

    def predictions(fold):
        files = zip(("train.arff", "test.arff"), fold, strict=True)
        paths = [
            weka.write_arff(tmp_path / it, data.numbers[rows], data.labels[rows])
            for it, rows in files
        ]
        return weka.predictions(method, *paths)

    theirs = np.concatenate([predictions(fold) for fold in folds])
    ours, labels = np.concatenate(run.stopped), np.concatenate(run.labels)
    print(method, np.mean(ours == labels), np.mean(theirs == labels), np.mean(ours == theirs))
    assert np.mean(ours == labels) == pytest.approx(np.mean(theirs == labels), abs=0.015)
    assert np.mean(ours == theirs) > 0.95
