shared |reader morning commuter
|story politics length:0.5
0:-1:0.25 |story sport length:0.25
|story weather

shared |reader evening
0:0:0.5 |story politics length:1.5
|story recipes

shared |reader morning
|story sport length:0.75
|story weather

