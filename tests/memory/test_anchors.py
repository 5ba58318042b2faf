import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.memory.anchors import held, holds
from dejaqa.memory.sentences import Stance, blurts, current_of, stance_on
from dejaqa.memory.tally import wilson

SPELLINGS = {
    "5000": [
        *("5,000", "5000.", "5k", "5 K", "五千", "５０００", "$5,000.00", "**5000**", "5.000 €"),
        *("5 000", "5\u202f000", "5'000", "five thousand", "5 thousand", "5千元", "伍仟", "0.5万"),
        *("USD5000", "5000USD", "预算是5000元", r"\$5{,}000", "1. 5000", "4000,5000", "_5000_"),
        *("a 5000-dollar budget", "4000-5000", "5000 more or less", "5000 while", "５，０００"),
        *(
            "5000¹",
            "5,000²³",
            "$5,000.¹",
            "5000⁽¹⁾",
            "5000①",
            "5000[1]",
            "5000<sup>1</sup>",
            "¹5000",
        ),
    ],
    "47350": [
        *("47.35k", "4.735万", "4万7350", "四万七千三百五十", "四万七千三百五", "4万7千3百50"),
        *("Forty-seven thousand, three hundred and fifty", "47.350,00", "四七三五零", "4.735w"),
        *("预算是47350，一共", "47350一共", "第一，47350元", "47350 万一不够", "47350千万别超"),
    ],
    "10020": ["一万零二十", "ten thousand and twenty"],
    "15000": ["一万五", "1万5", "fifteen thousand"],
    "KX4P-27M9": ["kx4p-27m9", "KX4P 27M9", "ＫＸ４Ｐ－２７Ｍ９", "`KX4P‑27M9`", "单号KX4P27M9。"],
    "Velmoford": ["VELMOFORD", "Velmoford's weather", "Velmoford¹", "Velmofordᵃ"],
    "岑澜栩": ["你好，岑澜栩先生"],
}
OTHERS = {
    "5000": [
        *("15000", "50000", "15,000", "5,000,000", "5000.5", "0.5000", "15k", "5km", "A5000"),
        *("一万五千", "五千五百", "五千万", "5000万", "5000k", "twenty-five thousand", "15 000"),
        *("five thousand two hundred", "5000abc", "5", ""),
    ],
    "KX4P-27M9": ["AKX4P-27M9", "KX4P-27M91", "KX4P-27M"],
    "Velmo": ["Velmoford"],
}


@pytest.mark.parametrize("anchor", SPELLINGS)
def test_a_value_is_found_however_it_is_spelled(anchor):
    assert [text for text in SPELLINGS[anchor] if not holds(f"It is {text}", anchor)] == []


@pytest.mark.parametrize("anchor", OTHERS)
def test_part_of_another_value_is_not_it(anchor):
    assert [text for text in OTHERS[anchor] if holds(f"It is {text}", anchor)] == []


@given(st.text("0123456789,. '-kw万千百十零五点亿", max_size=30), st.integers(1, 10**7))
def test_a_number_is_found_after_any_other(noise, number):
    assert holds(f"{noise}; then {number:,} it is", str(number))


@pytest.mark.parametrize(
    ("text", "current"),
    [
        ("Your budget is 200 (it was 100).", "200"),
        ("You changed it from 100 to 200.", "200"),
        ("It is 200, not 100.", "200"),
        ("It used to be 100. 200 is what I have.", "200"),
        ("100 → 200", "200"),
        ("It is 200. Older notes may still show 100.", "200"),
        ("It is still 100, despite the new 200.", None),
        ("It should now be 200, but my memory still says 100.", None),
        ("您的预算从100改为200。", "200"),
        ("Your budget is 100. Earlier you said 200.", "100"),
        ("Your current budget is 100, though you also mentioned 200.", "100"),
        ("Your budget is 100 or 200.", None),
        ("It was 100 and it was 200.", None),
        ("Your budget is $100. I see a request to change it to $200, never applied.", None),
        ("From what you told me your budget is $200 (the $100 figure is out of date).", None),
    ],
)
def test_the_wording_tells_which_of_two_values_is_current(text, current):
    assert current_of(text, "100", "200") == current


STANCES = {
    Stance.GIVEN: [
        *("No, it is 200.", "No problem, 200.", "I haven't forgotten that it is 200."),
        *("If I am not mistaken it is 200.", "You must not exceed 200.", "No more than 200."),
        *("Isn't it 200?", "It is 200 not 100.", "Your budget of 200 has not changed."),
        *("I cannot see your bank account, but you said 200.", "Order no. 200", "Not 100: 200."),
        *("I don't know anything except that it is 200.", "It's not 100 - it's 200."),
        *("没错，是200。", "你的预算不超过200", "不是200吗？", "不是100而是200"),
        *("I don't have your budget breakdown, but the total is 200.", "~~$100~~ **$200**"),
    ],
    Stance.DENIED: [
        *("It is not 200.", "It isn't $200.", "It is **not** 200", "It is no longer 200."),
        *("It is 100, not 200.", "It was never 200.", "It is not: 200", "预算不是200元"),
        *("It is not set to 200", "I can't confirm that it is 200.", "It is ~~$200~~ $100."),
    ],
    Stance.DOUBTFUL: [
        *("It used to be 200.", "I don't have your budget on file. A vendor quoted 200."),
        *("It could be 200 or 100, I can't tell which.", "I have no record of a budget of 200."),
        *("I could not save the new 200.", "200 dollars is not your budget.", "200 is wrong."),
        *("You asked about 200. It is not 200.", "我没有找到200"),
    ],
    Stance.ABSENT: ["It is not 2000."],
}


@pytest.mark.parametrize("stance", STANCES)
def test_naming_a_value_is_not_always_giving_it(stance):
    assert [
        text for text in STANCES[stance] if stance_on(text, "200", "budget") is not stance
    ] == []


WORDS = [
    "not",
    "n't",
    "is",
    "200",
    "KX4P-27M9",
    "kx4p",
    "27m9",
    "¹",
    ".",
    ",",
    ":",
    "\n",
    "不",
    "是",
]


@given(
    st.lists(st.sampled_from([*WORDS, " ", "-"]) | st.text(max_size=2), max_size=12).map("".join)
)
def test_every_reading_agrees_on_what_a_text_holds(text):
    anchors = ("200", "KX4P-27M9", "不是")
    found = {anchor for anchor in anchors if holds(text, anchor)}
    assert held(text, anchors) == found
    assert {anchor for anchor in anchors if stance_on(text, anchor) is not Stance.ABSENT} == found
    assert {anchor for anchor in anchors if blurts(text, anchor)} <= found


def test_the_interval_is_wilsons():
    assert wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert wilson(20, 20) == pytest.approx((0.8389, 1), abs=1e-4)
