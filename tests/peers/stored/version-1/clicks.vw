1 'visit-1 |user age:31 country=nl returning |page sport football length:0.8
-1 'visit-2 |user age:54 country=br |page finance length:2.5
-1 2 'visit-3 |user age:19 country=nl |page sport:0.5 tennis:0.5
1 'visit-4 |user age:42 country=jp returning |page recipes length:1.1
'visit-5 |user age:27 country=br |page sport football
