"""Model-made drawings of what generated scenes show. Each faces right.

A part is a shape, a colour and numbers, with x from the middle and y up from the ground:
`oval x y rx ry`, `box left bottom right top`, `poly` and the rounded `blob` with their corners,
and `line width` with its points. `main`, `dark` and `light` take the figure's own colour.
"""

from pathlib import Path

DRAWINGS = {
    "house": """
        box #7a5548 18 60 29 92; box main -40 0 40 52; box dark 28 0 40 52
        poly #4d4a55 -50 50 -28 84 28 84 50 50; line #6b6875 2 -40 61 40 61
        line #6b6875 2 -33 72 33 72; box #5b3a26 -9 0 9 32; oval #f2d16b 5 15 1.6 1.6
        box #e4f4fb -33 20 -16 40; box #e4f4fb 16 20 33 40; line #555555 1.5 -24.5 20 -24.5 40
        line #555555 1.5 24.5 20 24.5 40; line #555555 1.5 -33 30 -16 30
        line #555555 1.5 16 30 33 30""",
    "windmill": """
        poly #efe5d0 -20 0 -11 66 11 66 20 0; poly #d3c6ac 10 0 6 66 11 66 20 0
        poly #8a3f32 -15 64 0 84 15 64; box #5b3a26 -6 0 6 18; oval #46607a 0 36 3.5 5
        poly #b98a55 0 68 28 104 39 92; poly #b98a55 0 68 36 40 24 29
        poly #b98a55 0 68 -28 32 -39 44; poly #b98a55 0 68 -36 96 -24 107; oval #4a3526 0 68 4 4""",
    "tent": """
        poly main -22 58 22 58 52 0 -22 0; poly dark -50 0 -22 58 8 0
        poly #2b2430 -34 0 -22 38 -9 0; line #5b3a26 3 -22 56 -22 68; line light 3 6 50 30 6""",
    "tree": """
        poly #6b4630 -8 0 -4 50 4 50 8 0; line #6b4630 4 0 30 -16 50; oval dark -22 56 19 16
        oval dark 22 56 19 16; oval main 0 72 31 27; oval main -20 64 16 14; oval light 9 81 15 12
        oval #d9382c -14 72 3 3; oval #d9382c 20 62 3 3; oval #d9382c 2 57 3 3
        oval #d9382c -27 54 3 3; oval #d9382c -3 89 3 3""",
    "pine": """
        box #5b3a26 -4 0 4 18; poly #1d5a3c -30 14 0 62 30 14; poly #256b46 -23 38 0 82 23 38
        poly #2f7d52 -16 62 0 102 16 62""",
    "car": """
        poly main -32 28 -20 50 14 50 30 28; poly main -50 10 -50 27 -42 31 36 31 50 24 50 10
        poly #dff1fa -25 31 -17 46 -4 46 -4 31; poly #dff1fa 0 31 0 46 12 46 22 31
        box dark -50 9 50 14; oval #fff3b8 46 22 3.5 3; oval #26262b -28 10 11 11
        oval #26262b 28 10 11 11; oval #c9ccd2 -28 10 5 5; oval #c9ccd2 28 10 5 5""",
    "tractor": """
        box #3a3a40 26 40 31 66; box main -36 22 -2 72; box main -10 18 46 44
        box #dff1fa -30 46 -8 67; box dark -41 71 3 77; oval #26262b -24 22 23 23
        oval light -24 22 11 11; oval #26262b 32 13 13 13; oval light 32 13 6 6""",
    "sheep": """
        line #35302e 6 -22 0 -22 26; line #35302e 6 18 0 18 26; line #35302e 6 -10 1 -12 26
        line #35302e 6 8 1 8 26; oval #eeeae0 -28 38 15 15; oval #eeeae0 -12 30 16 13
        oval #eeeae0 12 30 16 13; oval #fbf9f3 -14 52 16 14; oval #fbf9f3 10 52 17 14
        oval #fbf9f3 -2 41 27 15; oval #35302e 35 48 14 11; oval #35302e 23 54 7 4
        oval #fbf9f3 30 59 8 6; oval #ffffff 39 51 2.2 2.2""",
    "cow": """
        line #2c2a2a 3 -42 52 -49 24; box #f6f3ec -38 0 -29 34; box #f6f3ec 14 0 23 34
        oval #f0a6ac -16 23 8 6; blob #f6f3ec -46 22 -46 62 -10 60 32 62 32 22 -10 22
        oval #2c2a2a -24 47 12 11; oval #2c2a2a 6 38 11 10; box #2c2a2a -38 0 -29 5
        box #2c2a2a 14 0 23 5; poly #e3cf9c 27 66 24 78 33 68; poly #e3cf9c 39 68 47 78 45 65
        oval #2c2a2a 36 56 13 14; oval #f0a6ac 41 46 11 8; oval #ffffff 38 60 2.4 2.4""",
    "pig": """
        line #e58798 3 -38 36 -47 42 -44 49 -40 44; box #e58798 -28 0 -17 20
        box #e58798 10 0 21 20; oval #f7b0bc -4 32 37 22; oval #f7b0bc 27 37 18 17
        poly #e58798 16 48 19 63 29 52; oval #e58798 44 34 7 8; oval #35302e 32 42 2.4 2.4
        oval #8a4552 46 34 1.6 2.4""",
    "horse": """
        blob #33251d -34 58 -50 50 -50 18 -40 34; line main 7 -30 46 -33 20 -32 0
        line dark 7 -20 44 -19 20 -22 1; line dark 7 8 44 9 20 7 1; line main 7 18 46 20 20 20 0
        oval main -6 48 33 15; poly main 8 56 26 84 38 76 26 44; poly main 26 86 29 94 33 85
        blob main 22 88 38 88 56 68 46 60 28 72; poly #33251d 4 60 22 87 28 86 13 58
        oval #111111 37 78 2 2""",
    "hen": """
        line #e0a020 4 -6 0 -6 20; line #e0a020 4 8 0 8 20; poly #6e3418 -20 36 -44 70 -28 68 -8 50
        oval #b8622a 0 36 30 22; poly #b8622a 6 50 14 72 32 68 29 38; oval #e02c24 22 82 9 7
        oval #c97436 23 68 12 12; poly #f2bb2c 33 73 47 67 33 63; oval #e02c24 32 58 4 6
        oval #8c4520 -5 37 17 11; oval #111111 26 70 2.4 2.4""",
    "rabbit": """
        oval #ffffff -33 20 9 9; oval #8d8a8c 12 72 6 21; oval #aaa7a8 -5 24 28 24
        oval #aaa7a8 26 73 6 21; oval #f0b4bc 26 73 2.5 14; oval #aaa7a8 22 45 17 14
        oval #c9c6c6 4 5 20 6; oval #111111 28 48 2.6 2.6; oval #e58798 38 43 2.6 2.2""",
    "mushroom": """
        blob #f6ecd6 -18 -2 -9 52 9 52 18 -2; blob #dc2f28 -52 34 -30 82 30 82 52 34 0 38
        oval #ffffff -22 53 7 6; oval #ffffff 2 68 8 6; oval #ffffff 23 52 7 6
        oval #ffffff 1 48 4 4""",
    "pumpkin": """
        line #3f6b2a 8 0 54 5 74; oval #dd6a10 -22 30 22 28; oval #dd6a10 22 30 22 28
        oval #f28518 -11 30 19 30; oval #f28518 11 30 19 30; oval #ff9d2e 0 30 12 30""",
    "snowman": """
        line #5b3a26 2 -12 54 -36 68; line #5b3a26 2 12 54 36 68; oval #f4f8fc 0 22 25 23
        oval #f4f8fc 0 52 18 16; oval #f4f8fc 0 75 13 12; box #d9382c -12 62 12 67
        box #26262b -14 83 14 87; box #26262b -9 86 9 100; poly #f28518 2 77 20 73 2 72
        oval #111111 -4 78 1.6 1.6; oval #111111 0 52 2 2; oval #111111 0 30 2 2""",
    "sailboat": """
        line #4a3526 3 0 14 0 96; poly main 4 24 4 92 44 24; poly main -4 24 -4 78 -34 24
        poly dark -46 18 48 18 32 0 -34 0; line #ffffff 3 -40 12 41 12""",
    "duck": """
        poly #fbf9f3 -24 10 -44 38 -12 28; blob #fbf9f3 -40 -2 -32 36 38 36 38 -2
        poly #f28518 32 54 52 47 32 42; oval #fbf9f3 21 48 15 15; oval #dedad0 -4 18 18 9
        oval #111111 25 52 2.6 2.6""",
    "balloon": """
        line #4a3526 2 -10 26 -7 10; line #4a3526 2 10 26 7 10; box #8a5a30 -9 0 9 12
        poly main -29 50 -10 22 10 22 29 50; oval main 0 67 34 33; oval light 0 62 20 38
        oval main 0 62 8 38""",
    "kite": """
        line #4a3526 2 0 34 -8 22 2 12 -8 0; poly main 0 32 -30 72 6 100 30 66
        poly light 0 32 4 69 -30 72; poly light 6 100 4 69 30 66; poly dark -16 26 0 18 0 26 -16 18
        poly dark -6 14 10 8 10 16 -6 6""",
    "bird": """
        poly #2b3140 -4 24 14 62 20 26; poly #3b4356 -22 20 -50 30 -46 10; oval #3b4356 0 18 28 11
        poly #f2bb2c 36 29 52 23 36 19; oval #3b4356 28 24 11 10
        poly #56607a -14 20 -30 64 -8 54 12 22; oval #ffffff 31 26 2.4 2.4""",
    "plane": """
        poly dark -4 20 -14 40 -4 40 16 20; poly dark -34 22 -50 44 -40 44 -22 24
        blob main -54 26 -30 10 40 8 58 16 38 30 -20 28; poly dark -6 18 -22 -2 -10 -2 16 18
        oval #dff1fa 38 22 6 3; oval #dff1fa 22 22 2.4 2.4; oval #dff1fa 12 22 2.4 2.4
        oval #dff1fa -16 22 2.4 2.4""",
    "rocket": """
        blob #ff9d2e -14 16 0 -34 14 16; blob #fff3b8 -7 16 0 -12 7 16
        poly dark -12 40 -28 4 -10 14; poly dark 12 40 28 4 10 14
        poly main -11 10 -16 44 -12 76 12 76 16 44 11 10; poly dark -12 76 0 102 12 76
        oval #dff1fa 0 58 7 7; box #ffffff -14 28 14 34""",
    "cloud": """
        oval dark 0 9 50 9; oval main -28 15 17 12; oval main 26 16 18 12; oval main -8 24 20 18
        oval main 11 22 16 14; oval main 0 12 40 9""",
    "bush": "oval dark -26 20 24 21; oval dark 26 20 24 21; oval main 0 32 32 32",
    "flower": """
        line #2f6b2c 8 0 0 0 60
        poly main 0 100 12 82 34 78 20 62 22 40 0 48 -22 40 -20 62 -34 78 -12 82
        oval #f7c531 0 68 9 9""",
    "tuft": "poly main -30 0 -44 60 -14 24 0 90 14 24 44 64 30 0",
}


# An SVG file for each tool.
TOOL_DRAWINGS = Path(__file__).with_name("tools")
