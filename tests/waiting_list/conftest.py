import pytest

import flair_clinical as fc


@pytest.fixture(scope="package")
def model():
    return fc.MultiSingleEntityTagger.load("es-referrals")
