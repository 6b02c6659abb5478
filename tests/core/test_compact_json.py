import json

import pytest

from benchloom.core.compact_json import encoder

VALUE = {"b": [1e-05, float("nan"), None, True, (2, -0.0)], "a": {"é": '\x7f\n"\U0001f600'}}


@pytest.mark.parametrize("spaced", [True, False])
@pytest.mark.parametrize("ascii_only", [True, False])
@pytest.mark.parametrize("sort_keys", [True, False])
def test_it_writes_what_the_standard_library_does(spaced, ascii_only, sort_keys):
    encode = encoder(spaced=spaced, ascii_only=ascii_only, sort_keys=sort_keys)
    same = {"ensure_ascii": ascii_only, "sort_keys": sort_keys}
    for value in (VALUE, "é", 1):
        assert encode(value) == json.dumps(value, separators=None if spaced else (",", ":"), **same)
    with pytest.raises(TypeError, match="not JSON serializable"):
        encode({1})
