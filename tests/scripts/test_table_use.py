import pytest


@pytest.fixture
def table(scan):
    def use(reading, inputs="t.drop(columns='y')", target="t['y']", arguments=""):
        (design,) = scan(f"{reading}\nprint(cross_val_score(Ridge(), {inputs}, {target}, {arguments}))").designs
        return design.code.table

    return use


def shown(use):
    return use.options.model_dump(exclude_defaults=True, exclude={"task"})


@pytest.mark.parametrize(
    ("expression", "path"),
    [
        ("'data/t.csv'", "data/t.csv"),
        ("Path('data') / 'raw' / NAME", "data/raw/t.csv"),
        ("os.path.join('data', NAME)", "data/t.csv"),
        ("f'data/{NAME}'", "data/t.csv"),
        ("'data/' + NAME", "data/t.csv"),
        ("Path(__file__).with_name(NAME)", "{here}/t.csv"),
        ("Path(__file__).resolve().parent.parent / NAME", "{above}/t.csv"),
        ("Path(__file__).parents[1].joinpath(NAME)", "{above}/t.csv"),
        ("os.path.join(os.path.dirname(os.path.abspath(__file__)), NAME)", "{here}/t.csv"),
    ],
)
def test_literal_paths(table, tmp_path, expression, path):
    here = tmp_path.resolve()
    assert table(f"NAME = 't.csv'\nt = pd.read_csv({expression})").path == path.format(here=here, above=here.parent)


def test_roles_and_reading_options(table):
    use = table(
        "t = pd.read_csv('t.csv', sep=';', decimal=',', encoding='cp1252', na_values=['?'], index_col='id').dropna()",
        inputs="t.drop(['y', 'site', 'note'], axis=1).to_numpy()",
        target="t.y.astype(float).values",
        arguments="groups=t['site'], cv=GroupKFold(3)",
    )
    reading = {"sep": ";", "decimal": ",", "encoding": "cp1252", "na": ("?",)}
    assert shown(use) == {"target": "y", "group": ("site",), "drop": ("id", "note"), **reading}
    assert use.inputs_known
    assert use.in_file_order


def test_columns_that_the_script_makes_are_not_the_files(table):
    use = table("t = pd.read_csv('t.csv')\nt['ratio'] = t.a / t.b", inputs="t[['a', 'ratio']]")
    assert shown(use) == {"target": "y", "features": ("a",)}


@pytest.mark.parametrize("target", ["t['y'] > 3", "np.log(t['y'])", "t['y'].map({1: 0, 2: 0, 3: 1})", "t['y'].round()"])
def test_a_recoded_target_is_not_the_files(table, target):
    assert shown(table("t = pd.read_csv('t.csv')", target=target)) == {"drop": ("y",)}


@pytest.mark.parametrize("inputs", ["t.iloc[:, :-1]", "t.select_dtypes('number')", "t[[c for c in t if c != 'y']]"])
def test_columns_that_are_not_followed(table, inputs):
    assert not table("t = pd.read_csv('t.csv')", inputs=inputs).inputs_known


@pytest.mark.parametrize("change", ["sort_values('date')", "sample(frac=1)"])
def test_reordering_is_noted(table, change):
    assert not table(f"t = pd.read_csv('t.csv').{change}").in_file_order


@pytest.mark.parametrize(
    "reading",
    [
        "t = pd.read_csv('https://example.org/t.csv')",
        "t = pd.read_csv(os.environ['DATA'])",
        "t = pd.read_csv('t.csv', nrows=100)",
        "t = pd.read_csv('t.csv', header=3)",
        "t = pd.read_csv('t.csv').drop_duplicates('subject')",
        "t = pd.read_csv('t.csv')[['subject', 'y']].drop_duplicates()",
        "t = pd.read_csv('t.csv').groupby('subject').mean()",
        "t = pd.read_csv('t.csv').groupby('subject').first()",
        "t = pd.read_csv('t.csv').groupby('subject').agg({'a': 'mean', 'y': 'max'})",
        "t = pd.read_csv('t.csv').groupby('subject').tail(1)",
        "t = pd.read_csv('t.csv').pivot(index='subject', columns='visit')",
        "t = pd.pivot_table(pd.read_csv('t.csv'), index='subject')",
        "t = pd.read_csv('t.csv').merge(pd.read_csv('u.csv'))",
        "t = pd.concat([pd.read_csv('t.csv'), pd.read_csv('u.csv')])",
        "t = pd.read_csv('t.csv'); t = t[t.visit == 1]",
        "t = pd.read_csv('t.csv'); t = t[~t.duplicated('subject')]",
        "t = pd.read_csv('t.csv').query('visit == 1')",
        "t = pd.read_csv('t.csv').iloc[::10]",
        "t = pd.read_csv('t.csv').sample(50)",
        "from mine import tidy; t = tidy(pd.read_csv('t.csv'))",
        "t = pd.read_csv('t.csv') if os.environ['A'] else pd.read_csv('u.csv')",
    ],
)
def test_no_table_where_the_files_facts_would_mislead(table, reading):
    assert table(reading) is None
