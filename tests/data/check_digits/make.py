"""Writes numbers.txt: invented numbers of every scheme in use, with python-stdnum's verdict on each.

    python make.py [COUNT]

COUNT is how many valid numbers to draw for each shape. A few are kept in the repository. After an
upgrade of the `stdnum` crate, run the unit tests once on a few thousand.
"""

import importlib
import random
import string
import sys
from pathlib import Path

from stdnum.exceptions import InvalidChecksum, ValidationError

# In a shape, `#` is a digit, `@` a letter and `?` either. A number such as `9` is that many digits.
SHAPES = {
    "lei": "####00????????????##",
    "ar/cuit": "20######### 27######### 30######### 33######### 34######### 5##########",
    "at/uid": "U########",
    "au/abn": "11",
    "au/acn": "9",
    "be/nn": "1#0#1###### 8#0#1######",
    "be/vat": "0######### 1#########",
    "br/cnpj": "14 ????????????##",
    "br/cpf": "11",
    "ca/bn": "9 #########RC#### #########RT####",
    "ch/uid": "CHE#########",
    "cl/rut": "8 9 ########K",
    "cn/ric": "11010119##0#1##### 11010119##0#1####X",
    "cn/uscc": "91######?????????? 91######?????????0 N2######?????????? Y1######??????????",
    "co/nit": "9 10 11",
    "cz/ico": "8",
    "cz/rc": "##0#1##### ##5#1##### 4#0#1####",
    "de/vat": "9",
    "dk/cvr": "8",
    "ee/ik": "3##0#1##### 6##0#1#####",
    "ee/registrikood": "8",
    "es/nif": "########@ @######## @#######@",
    "fi/ytunnus": "8",
    "fr/siren": "9",
    "fr/siret": "14 356000000#####",
    "gb/vat": "9 12 GD### HA###",
    "gr/vat": "9",
    "hr/oib": "11",
    "in/gstin": "2#@@@C@####@#Z? 3#@@@P@####@#Z? 0#@@@F@####@?Z?",
    "it/codicefiscale": "@@@@@@##A1#@###@ @@@@@@##T5#@###@",
    "it/iva": "11",
    "jp/cn": "13",
    "ma/ice": "15",
    "nl/btw": "#########B##",
    "no/fodselsnummer": "1#0#8###### 5#0#7######",
    "no/orgnr": "9",
    "pl/nip": "10",
    "pl/pesel": "##0#1###### 0#2#1######",
    "pl/regon": "9 14",
    "pt/nif": "9",
    "ro/cnp": "1##0#1#1##### 60#0#1#2#####",
    "ro/cui": "6 7 8 10",
    "ru/inn": "10 12",
    "se/orgnr": "10",
    "tw/ubn": "8 ######7#",
    "ua/edrpou": "8",
    "ua/rntrc": "10",
    "vn/mst": "03######## 01###########",
}
VAT_SHAPES = {
    "AT": "U########",
    "BE": "0######### 1#########",
    "BG": "9 10",
    "CH": "E#########MWST E#########TVA",
    "CY": "########@",
    "CZ": "8 6######## ##0#1##### ##5#1#####",
    "DE": "9",
    "DK": "8",
    "EE": "10#######",
    "EL": "9",
    "ES": "########@ @######## @#######@",
    "FI": "8",
    "FR": "11 ??#########",
    "GB": "9 12",
    "HR": "11",
    "HU": "8",
    "IE": "#######@ #######@A #######@H #######@W #@#####@",
    "IT": "11",
    "LT": "#######1# ##########1#",
    "LU": "8",
    "LV": "4########## 1#0#####1## 32#########",
    "MT": "8",
    "NL": "#########B##",
    "NO": "#########MVA",
    "PL": "10",
    "PT": "9",
    "RO": "6 8 10 1##0#1#1#####",
    "SE": "##########01",
    "SI": "8",
    "SK": "10",
    "XI": "9",
}
MODULES = {"vat": "vatin", "cz/ico": "cz.dic", "in/gstin": "in_.gstin"}
CHARACTERS = {"#": string.digits, "@": string.ascii_uppercase, "?": string.digits + string.ascii_uppercase}


def draw(scheme, shape, count):
    """Some valid numbers of a shape, and as many that fail only by their check digits."""
    module = importlib.import_module("stdnum." + MODULES.get(scheme, scheme.replace("/", ".")))
    pick = random.Random(scheme + shape).choice
    found = {"valid": [], "invalid": []}
    for _ in range(400 * count):
        number = "".join(pick(CHARACTERS.get(place, place)) for place in shape)
        try:
            module.validate(number)
            found["valid"].append(number)
        except InvalidChecksum:
            # Taiwan has issued numbers under a looser rule since 2023, which python-stdnum lacks.
            is_new = scheme == "tw/ubn" and module.calc_checksum(number) in (5, 4 if number[6] == "7" else 5)
            found["valid" if is_new else "invalid"].append(number)
        except ValidationError:
            pass
        if len(found["valid"]) == count:
            break
    return {verdict: numbers[:count] for verdict, numbers in found.items() if numbers}


def spelt_out(shapes):
    return ["#" * int(shape) if shape.isdigit() else shape for shape in shapes.split()]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 6
    kinds = [(scheme, shape) for scheme, shapes in SHAPES.items() for shape in spelt_out(shapes)]
    kinds += [("vat", code + shape) for code, shapes in VAT_SHAPES.items() for shape in spelt_out(shapes)]
    with open(Path(__file__).with_name("numbers.txt"), "w") as file:
        for scheme, shape in kinds:
            for verdict, numbers in draw(scheme, shape, count).items():
                print(scheme, verdict, *numbers, file=file)
