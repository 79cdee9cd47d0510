import pytest

from fuzzylab.text_files import decode_text


@pytest.mark.parametrize("rows", [3, 300])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Température,débit", "cp1252"),
        ("flow (cm³/min),d (µm)", "cp1252"),
        ("NH₄⁺ (mg L⁻¹),ΔP", "utf-8"),
        ("温度,压力", "utf-8"),
        ("Глубина (мм),pH", "cp1251"),
    ],
)
def test_a_header_over_many_numbers_keeps_its_letters(header, encoding, rows):
    text = header + "\n1.5,2.25" * rows
    assert decode_text(text.encode(encoding), "runs.csv")[0] == text
