"""The Tiled importer against the format, and against pytiled-parser on the maps that come with arcade."""

import base64
import gzip
import importlib.metadata
import json

import numpy as np
import pytest
import pytiled_parser

from engine.scenario import ScenarioError
from engine.scenario.importers import LayerChoiceNeeded, Options, import_scenario

REAL_MAPS = importlib.metadata.distribution("arcade").locate_file("arcade/resources/assets/tiled_maps")


def says(**properties):
    listed = "".join(f'<property name="{name}" value="{value}"/>' for name, value in properties.items())
    return f"<properties>{listed}</properties>"


def layer(tiles, name="Top", inside="", more=""):
    data = f'<data encoding="csv">{",".join(map(str, tiles))}</data>'
    return f'<layer name="{name}" width="{len(tiles)}" height="1" {more}>{inside}{data}</layer>'


def tileset(*tiles, first=1):
    listed = "".join(f'<tile id="{number}">{tile}</tile>' for number, tile in enumerate(tiles))
    return f'<tileset firstgid="{first}">{listed}</tileset>'


@pytest.fixture
def rows(tmp_path):
    def read(*parts, head="", **options):
        (tmp_path / "a.tmx").write_text(f'<map orientation="orthogonal" {head}>{"".join(parts)}</map>')
        return " ".join(import_scenario(tmp_path / "a.tmx", Options(**options)).rows)

    return read


@pytest.mark.parametrize("name", ["level_1", "map", "map2_level_2", "map_with_ladders", "test_map_1", "test_map_7"])
def test_maps_saved_by_tiled_read_as_pytiled_parser_reads_them(name):
    path = REAL_MAPS / f"{name}.json"
    layers = [its for its in pytiled_parser.parse_map(path).layers if isinstance(its, pytiled_parser.TileLayer)]
    assert layers
    for its in layers:
        ours = import_scenario(path, Options(rock_layers=[its.name])).rows
        assert [[letter == "#" for letter in row] for row in ours] == (np.array(its.data) != 0).tolist()


def test_all_four_flip_flags_are_ignored(rows):
    assert rows(tileset(says(wall=1)), layer([1 | 1 << bit for bit in range(28, 32)] + [0])) == "1111."


def test_a_tile_belongs_to_the_last_tileset_that_starts_at_or_before_it(rows):
    stale = tileset(says(wall=1), says(wall=1), says(wall=1))  # its image has since shrunk to two tiles
    assert rows(tileset(first=3), stale, layer([1, 2, 3])) == "11."


@pytest.mark.parametrize("suffix", [".tsx", ".tsj"])
def test_an_external_tileset_is_needed_only_if_it_is_used(rows, tmp_path, suffix):
    (tmp_path / "art").mkdir()
    (tmp_path / "art/två ord.tsx").write_text(tileset("", says(solid="true")))
    (tmp_path / "art/två ord.tsj").write_text(
        '{"tiles": [{"id": 1, "properties": [{"name": "solid", "value": true}]}]}'
    )
    sets = f'<tileset firstgid="5" source="art/tv&#229; ord{suffix}"/><tileset firstgid="9" source=":/automap.tsx"/>'
    assert rows(sets, layer([5, 6])) == ".#"
    with pytest.raises(ScenarioError, match=r"its tileset ':/automap\.tsx': there is no such file"):
        rows(sets, layer([5, 9]))


def test_classes_and_their_members(rows):
    body = f'<properties><property name="body" type="class">{says(kind="iron")}</property></properties>'
    tiles = (
        f'<tile id="0" class="Wall"/><tile id="1" type="solid"/><tile id="2" type="stone"/><tile id="3">{body}</tile>'
    )
    assert rows(f'<tileset firstgid="1">{tiles}</tileset>', layer([1, 2, 3, 4])) == "1#.3"
    assert rows(layer([0, 7], more='class="Wall" visible="0"')) == ".1"


def test_a_group_stands_for_its_layers(rows):
    layers = layer([1, 0, 0], "A") + layer([0, 1, 0], "B", says(wall="false"))
    assert rows(f'<group name="Keep">{says(wall="true")}<group>{layers}</group></group>') == "1.."
    assert rows(f'<group name="Keep">{layers}</group>', rock_layers=["keep"], wall_layers=["B"]) == "#1."


def test_a_tile_overrules_its_layer(rows):
    tiles = tileset(says(wall="false"), says(cost=1), says(kind=""))
    assert rows(tiles, layer([1, 2, 3], inside=says(wall="true"))) == "..1"


@pytest.mark.parametrize("flag", ["collides", "solid", "blocked", "wall"])
def test_a_tile_that_is_not_solid_opens_what_is_solid_below_it(rows, flag):
    tiles = tileset(says(solid="true"), says(wall="true"), says(kind="forest"), says(**{flag: "false"}), "")
    ground = layer([1, 2, 3, 1, 1], "Ground")
    assert rows(tiles, ground, layer([4, 4, 4, 5, 0])) == "..f##"
    assert rows(tiles, ground, layer([5, 5, 5, 0, 2], inside=says(**{flag: 0}))) == "..f#1"
    assert rows(tiles, layer([4] * 5), ground) == "#1f##"


@pytest.mark.parametrize(
    ("its_layer", "expected"), [({"solid": 1}, ".#"), ({"kind": "iron"}, ".3"), ({"kind": "f"}, "ff")]
)
def test_a_tile_that_does_not_collide_is_a_gap_in_a_solid_layer(rows, its_layer, expected):
    assert (
        rows(tileset(says(collides="false"), says(wall="false")), layer([1, 2], inside=says(**its_layer))) == expected
    )


def test_tiles_that_are_only_not_solid_do_not_say_what_is(rows):
    with pytest.raises(LayerChoiceNeeded):
        rows(tileset(says(collides="false")), layer([1]))


@pytest.fixture
def json_rows(tmp_path):
    def read(its_tileset, **its_layer):
        layers = [{"type": "tilelayer", "width": 3, "height": 1, "data": [1, 2, 3], **its_layer}]
        tree = {"orientation": "orthogonal", "tilesets": [{"firstgid": 1, **its_tileset}], "layers": layers}
        (tmp_path / "a.json").write_text(json.dumps(tree))
        return import_scenario(tmp_path / "a.json").rows[0]

    return read


@pytest.mark.parametrize("name", ["kind", "cost", "solid"])
@pytest.mark.parametrize("in_a_class", [False, True])
def test_an_enum_saved_as_a_number_is_refused_where_it_is_used(rows, name, in_a_class):
    listed = f'<properties><property name="{name}" type="int" propertytype="Ground" value="2"/></properties>'
    if in_a_class:
        listed = f'<properties><property name="body" type="class" propertytype="Body">{listed}</property></properties>'
    tiles = tileset(says(wall=1), listed)
    for parts in ([tiles, layer([1, 2])], [layer([1], inside=listed)]):
        with pytest.raises(ScenarioError, match=f"'{name}' is saved as an enum's number.*Save as: String"):
            rows(*parts)
    assert rows(tiles, layer([1, 0])) == "1."
    assert rows(tiles, layer([1, 2]), rock_tiles=[2]) == "1#"


def test_enums_in_json(json_rows):
    def read(**entry):
        return json_rows({"tiles": [{"id": 1, "properties": [entry]}]})

    assert read(name="kind", type="string", propertytype="Ground", value="forest") == ".f."
    assert read(name="kind", type="int", value=2) == ".2."
    assert read(name="body", type="class", value={"inner": {"kind": "2"}}) == ".2."
    for entry in ({"name": "kind", "type": "int", "value": 2}, {"name": "body", "type": "class", "value": {"kind": 2}}):
        with pytest.raises(ScenarioError, match="enum's number"):
            read(propertytype="Ground", **entry)


def test_the_property_tables_of_older_json(json_rows, tmp_path):
    old = {"tiles": {"0": {"type": "wall"}, "2": {"image": "a.png"}}, "tileproperties": {"2": {"solid": True}}}
    (tmp_path / "old.json").write_text(json.dumps(old))
    assert json_rows(old) == json_rows({"source": "old.json"}) == "1.#"
    assert json_rows(old, properties={"depth": 1, "kind": "forest"}, propertytypes={"depth": "int"}) == "1f#"


def test_an_infinite_map_spans_its_chunks(rows):
    packed = base64.b64encode(gzip.compress(np.array([1, 0, 0, 1], "<u4").tobytes())).decode()
    chunks = "".join(f'<chunk x="{x}" y="{y}" width="2" height="2">{packed}</chunk>' for x, y in [(-2, -2), (2, 0)])
    full = f'<layer name="A" width="9" height="9"><data encoding="base64" compression="gzip">{chunks}</data></layer>'
    empty = '<layer name="B" width="9" height="9"><data encoding="csv"/></layer>'
    assert rows(full, empty, head='infinite="1"', rock_layers=["A"]) == "#..... .#.... ....#. .....#"


def test_objects_and_collision_shapes_are_not_tiles(rows):
    shapes = f"<objectgroup>{says(wall=1)}<object>{says(wall=1)}</object></objectgroup>"
    assert rows(tileset(shapes, says(solid=1)), layer([1, 2]), shapes) == ".#"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"data": ""}, "damaged"),
        ({"data": [-1]}, "no tile's id"),
        ({"data": [2**32]}, "no tile's id"),
        ({"data": "eJxjZGBgAAA=", "encoding": "base64", "compression": "zlib"}, "does not hold"),  # no checksum
        ({"data": "", "encoding": "base64", "compression": "zstd"}, "save the map with CSV"),
        ({"data": [1], "properties": [{"name": "cost", "value": "high"}]}, "a cost is 'high'"),
    ],
)
def test_a_damaged_layer_is_never_taken_for_open_ground(tmp_path, data, cause):
    tree = {"orientation": "orthogonal", "layers": [{"type": "tilelayer", "width": 1, "height": 1, **data}]}
    (tmp_path / "a.tmj").write_text(json.dumps(tree))
    with pytest.raises(ScenarioError, match=cause):
        import_scenario(tmp_path / "a.tmj", Options(open_ground=True))
