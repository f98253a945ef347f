"""Train XGBoost without its deprecated text loader."""

import xgboost

import featline.xgboost

matrix = xgboost.QuantileDMatrix(featline.xgboost.DataIter("samples/flowers.svm", rows=4))
booster = xgboost.train({"min_child_weight": 0, "lambda": 0}, matrix, num_boost_round=20)
print("predictions:", booster.predict(matrix).round().tolist())
