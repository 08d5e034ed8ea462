import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodvane.errors import MoodvaneError
from moodvane.scoring.model import TextModel
from moodvane.scoring.readers import WordReader
from moodvane.scoring.vocabulary import SPECIAL_WORDS, Vocabulary
from moodvane.text.tokenize import Tokenizer

TOKENIZER = Tokenizer()
VOCABULARY = Vocabulary([*SPECIAL_WORDS, "good", "hell", "love", "this", "so", "好", "看", "手机", "👍"])


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("goooood", ["good"]),
        ("sooo", ["so"]),
        ("lovethis", ["love", "this"]),
        ("hellman", ["<unknown word>"]),
        ("好看手机壳", ["好", "看", "手机"]),
        ("👍🏽", ["👍"]),
    ],
)
def test_an_unknown_word_is_read_as_its_known_pieces(word, pieces):
    assert [VOCABULARY.words[number] for number in VOCABULARY.pieces(word)] == pieces


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("好看手机壳 good.so👍", max_size=20), max_size=6), st.integers(1, 9), st.booleans())
def test_a_text_is_encoded_the_same_in_any_batch(texts, limit, sentences):
    reader = WordReader(TOKENIZER, VOCABULARY, limit, sentences)
    together, alone = reader.encode(texts, "zh"), [reader.encode([text], "zh") for text in texts]
    for name in ("ids", "lengths", "unknown_counts", "word_counts"):
        assert getattr(together, name).tolist() == [value for each in alone for value in getattr(each, name)]
    assert together.lengths.tolist() == [len(reader.spans(text, "zh")) for text in texts]
    assert all(1 <= length <= limit for length in together.lengths)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(st.sampled_from([*" ,.'[]:)-好👍", "good", "so", "x" * 45])).map("".join), max_size=4))
def test_english_read_between_spaces_equals_english_cut_whole(texts):
    reader = WordReader(TOKENIZER, VOCABULARY, 50)
    rows = [reader.cut(text, "en") for text in texts]
    fast, plain = reader.encode(texts, "en"), reader.encode_words(rows)
    for name in ("ids", "lengths", "unknown_counts", "word_counts"):
        assert getattr(fast, name).tolist() == getattr(plain, name).tolist()
    assert fast.word_counts.tolist() == list(map(len, rows))


def test_long_text_keeps_its_start_and_end_and_counts_unknown_words():
    reader = pickle.loads(pickle.dumps(WordReader(TOKENIZER, VOCABULARY, 3)))
    encoded = pickle.loads(pickle.dumps(reader.encode(["love this qqq so so good"], "en")))
    assert [VOCABULARY.words[number] for number in encoded.ids] == ["love", "this", "good"]
    assert (encoded.unknown_counts.tolist(), encoded.word_counts.tolist()) == ([1], [6])


def test_reading_and_encoding_do_not_import_torch(small_model):
    code = (
        "import sys; from moodvane.scoring import model_info, readers; model_info.read_info(sys.argv[1]);"
        "readers.load_reader(sys.argv[1]).encode(['good'], 'en'); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, small_model], text=True) == "False\n"


def test_added_words_make_a_new_version_that_scores_old_text_as_before(small_model, tmp_path):
    old, model = TextModel.load(small_model), TextModel.load(small_model)
    row = model.reader.vocabulary.ids["awful"]
    model.add_words(["zorp"], {name: model.network.vectors(name)[[row]] for name in model.network.embeddings})
    model.save(tmp_path / "new")
    new = TextModel.load(tmp_path / "new")
    before = old.score(old.encode(["it was awful", "it was great"], "en"))["sentiment"]
    np.testing.assert_allclose(
        new.score(new.encode(["it was zorp", "it was great"], "en"))["sentiment"], before, atol=1e-6
    )
    assert new.version != old.version


def edit_manifest(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("model.json", lambda path: path.unlink(), "not a model folder"),
        ("model.json", lambda path: path.write_text("{"), "damaged model"),
        ("model.json", lambda path: path.write_text("[]"), "damaged model"),
        ("model.json", lambda path: edit_manifest(path, format_version=2), "model format 2"),
        ("model.json", lambda path: edit_manifest(path, network={"arch": "capsule"}), "damaged model"),
        ("weights.safetensors", lambda path: path.unlink(), "weights.safetensors: damaged model"),
        ("weights.safetensors", lambda path: path.write_bytes(path.read_bytes()[:-4] + b"oops"), "has changed"),
        ("vocabulary.json", lambda path: path.write_text("[]"), "vocabulary.json: damaged model"),
        ("trained_on.npy", lambda path: path.write_bytes(b""), "damaged model"),
        ("trained_on.npy", lambda path: np.save(path, np.array([print]), allow_pickle=True), "damaged model"),
    ],
)
def test_a_damaged_folder_is_refused_and_no_pickle_is_run(name, damage, cause, small_model, tmp_path):
    damage(shutil.copytree(small_model, tmp_path / "copy") / name)
    with pytest.raises(MoodvaneError, match=cause):
        TextModel.load(tmp_path / "copy")
