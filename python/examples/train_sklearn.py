"""Train two scikit-learn models: one on a whole file, and one incrementally in batches."""

from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC

import featline

X, y = featline.load_svmlight_file("samples/flowers.svm")
print("accuracy:", SVC(kernel="linear").fit(X, y).score(X, y))

model = SGDClassifier(random_state=0)
for batch in featline.batches("samples/flowers.svm", rows=2, n_features=5):
    model.partial_fit(batch.X, batch.y, classes=[1, 2, 3])
print("weights:", model.coef_.shape)
