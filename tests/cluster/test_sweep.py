from tests.cluster.sweep import lives, most_at_once, sweep

FITS = 2000


def test_a_large_sweep_ends_and_never_passes_its_parallelism(install, tmp_path):
    site = install(stages={"fit": {"parallelism": 3}})
    name = site.submit(*sweep(FITS))

    site.watch(name)

    pods = lives(site.get("workflow", name), "fit")
    assert len(pods) >= 100
    assert most_at_once(pods) == 3
    assert len(site.stored("done/fit")) == FITS + 5  # the primary estimator's folds
    assert "Tuned" in site.metrics(tmp_path)
