import pytest
from training import build


@pytest.mark.parametrize("name", ["citation", "postings:naive-bayes"])
def test_a_model_that_is_not_bundled_is_refused(name):
    with pytest.raises(SystemExit, match=f"No bundled model is called {name}"):
        build.main([name])
