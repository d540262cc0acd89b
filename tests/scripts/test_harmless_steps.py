"""A fault is found whatever harmless steps and kind of shuffled split follow it, and sound data passes them all."""

import pytest

from loo_advisor.advice.engine import apply_rules

IMPORTS = "import h5py, json, pickle, scipy.io, torch\nfrom torch.utils import data\nfrom lab import load\n"
SOURCES = {
    "A, t = np.array([X[s:s + 100] for s in range(0, 9000, 50)]), y": {"LOO104"},
    "A, t = SMOTE().fit_resample(X, y)": {"LOO402"},
    "A, t = SelectKBest(k=5).fit_transform(X, y), y": {"LOO402"},
    "A, t = [], []\nfor subject in subjects:\n    p, q = load(subject)\n    A.extend(p); t.extend(q)\n"
    "A, t = np.array(A), np.array(t)": {"LOO101"},
    "A, t = X, y": set(),
}
STEPS = [
    "A = np.array([[channel.std() for channel in window] for window in A])",
    "A = np.array([[channel.std() for channel in window.T] for window in A])",
    "A = np.transpose(A, (0, 2, 1))[..., None]",
    "kept = t != 0; A, t = A[kept], t[kept]",
    "np.save('inputs', A); np.save('labels', t); A, t = np.load('inputs.npy'), np.load('labels.npy')",
    "np.savez('both.npz', A, t); saved = np.load('both.npz'); A, t = saved['arr_0'], saved['arr_1']",
    "pd.DataFrame(A).to_csv('inputs.csv'); t.to_csv('labels.csv')\n"
    "A, t = pd.read_csv('inputs.csv'), pd.read_csv('labels.csv')['y']",
    "pickle.dump((A, t), open('both.pkl', 'wb')); A, t = pd.read_pickle('both.pkl')",
    "json.dump([A.tolist(), t.tolist()], open('both.json', 'w')); A, t = json.load(open('both.json'))",
    "scipy.io.savemat('both.mat', {'a': A, 'b': t}); saved = scipy.io.loadmat('both.mat')\n"
    "A, t = saved['a'], saved['b']",
    "out = h5py.File('both.h5', 'w'); out.create_dataset('a', data=A); out['b'] = t\n"
    "saved = h5py.File('both.h5'); A, t = saved['a'][:], saved['b'][:]",
]
BY_INDEX = "\nprint(SVC().fit(A[train], t[train]).score(A[test], t[test]))"
HOLDOUT = "train, test = train_test_split(np.arange(len(A)), stratify=t)" + BY_INDEX
SPLITS = [
    HOLDOUT + "\nSVC().fit(A[train], t[train]).predict(new_rows)",
    "order = np.random.permutation(len(A)); train, test = order[:900], order[900:]" + BY_INDEX,
    "train = np.random.rand(len(A)) < 0.8; test = ~train" + BY_INDEX,
    "test = np.random.choice(len(A), 99, replace=False); train = np.setdiff1d(np.arange(len(A)), test)" + BY_INDEX,
    "train, test = train_test_split(range(len(A)))\n"
    "print(SVC().fit([A[i] for i in train], t[train]).score([A[i] for i in test], t[test]))",
    "train, test = data.random_split(data.TensorDataset(A, t), [0.8, 0.2]); network = torch.nn.Linear(9, 1)\n"
    "for a, b in data.DataLoader(train): torch.nn.functional.mse_loss(network(a), b).backward()\n"
    "for a, b in data.DataLoader(test): print(torch.nn.functional.mse_loss(network(a), b))",
]


@pytest.mark.parametrize("rest", [*(f"{step}\n{HOLDOUT}" for step in STEPS), *SPLITS])
def test_a_fault_outlasts_harmless_code(scan, rest):
    for source, codes in SOURCES.items():
        designs = scan(f"{IMPORTS}{source}\n{rest}").designs
        findings = [each for design in designs for each in apply_rules(design).findings]
        assert {each.code for each in findings if each.severity != "note"} == codes, source
