# Model-written definitions of MMLU-Pro's fourteen subjects.
biology: Cells, genes, evolution, organisms and ecosystems
business: Accounting, interest, prices, marketing and management
chemistry: Reactions, molecules, solutions, gases and equilibria
computer science: Algorithms, programs, machine learning and computer security
economics: Markets, supply and demand, money, growth and econometrics
engineering: Circuits, machines, heat transfer and fluid flow
health: Medicine, patients, anatomy, disease and nutrition
history: Past events, civilisations and historical sources
law: Courts, crimes, contracts, property and legal theory
math: Algebra, calculus, probability, statistics and arithmetic
other: General knowledge, geography, politics and security
philosophy: Ethics, logic, fallacies and religion
physics: Forces, energy, waves, light, electricity and astronomy
psychology: Mind, behaviour, development and therapy
