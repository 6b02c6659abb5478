groups:
  Subject knowledge:
    definition: Recalling and applying what is known in the sciences, the professions, the humanities and everyday life.

capabilities:
  Physics:
    group: Subject knowledge
    definition: Know forces, energy, waves, light, electricity, atoms and astronomy.
    examples:
      - A 2 kg block slides down a frictionless incline of 30 degrees. What is its acceleration?
      - A stone is thrown upwards at 15 m/s. How high does it rise?
      - How much work is done by a force of 40 N over 3 m?
      - What is the period of a pendulum of length 0.8 m?
      - Find the angular momentum and kinetic energy of the rotating disc.
      - What is the electric field at 2 cm from a point charge of 5 nC?
      - An electron moves through a uniform magnetic field. What is the radius of its orbit?
      - An object stands 20 cm before a lens of focal length 8 cm. Where is the image?
      - Light of wavelength 550 nm passes through two slits. How far apart are the fringes?
      - What frequency does a listener hear as the source of the sound approaches?
      - What is the energy of a photon emitted by a hydrogen atom, in eV?
      - A spaceship travels at 0.8c. How much time passes on board?
      - What is the half-life of the radioactive nucleus?
      - How much heat is needed to warm 2 kg of water by 30 degrees?
      - Why do the planets orbit the Sun in ellipses, and what causes the phases of the Moon?
      - What determines the luminosity of a star or a galaxy?
      - State Newton's third law.
      - Momentum is conserved in every collision.
  Chemistry:
    group: Subject knowledge
    definition: Know reactions, molecules, solutions, gases and equilibria.
    examples:
      - What is the pH of a 0.05 M solution of acetic acid?
      - How many grams of oxygen react with 12 g of magnesium?
      - Balance the equation for the combustion of propane.
      - What is the molarity of the solution after dilution to 500 ml?
      - Calculate the equilibrium constant of the reaction at 298 K.
      - What volume does one mole of an ideal gas occupy at 2 atm and 300 K?
      - Find the change in enthalpy, entropy and Gibbs free energy for the reaction.
      - What is the rate constant of this first-order reaction?
      - Which element has the highest ionization energy?
      - What is the hybridization and the shape of the ammonia molecule?
      - What is the major product when the alkene reacts with HBr?
      - How many signals does the NMR spectrum of this compound show?
      - What is the standard potential of the electrochemical cell?
      - What is the empirical formula and molecular weight of the compound?
      - By how much does the dissolved salt lower the freezing point?
      - Calculate the vibrational and rotational energy levels of the diatomic molecule.
      - Name the functional group.
      - Noble gases rarely form bonds.
  Biology:
    group: Subject knowledge
    definition: Know cells, genes, evolution, organisms and ecosystems.
    examples:
      - Which organelle produces most of a cell's ATP?
      - What happens to the chromosomes during meiosis?
      - How is messenger RNA translated into a protein?
      - Two heterozygous plants are crossed. What ratio of phenotypes is expected in the offspring?
      - What is the frequency of the recessive allele in the population?
      - How does natural selection lead to new species?
      - What are the products of the light reactions of photosynthesis?
      - How do enzymes speed up metabolism?
      - How does water move from the roots to the leaves of a plant?
      - Which organisms are the primary consumers in this food web?
      - What limits the growth of a population in an ecosystem?
      - How do bacteria differ from viruses and from eukaryotes?
      - Which features distinguish amphibians from reptiles?
      - What role do hormones play in the development of an embryo or a larva?
      - How does a mutation in DNA change gene expression?
      - Describe transport across the cell membrane.
      - Fungi do not photosynthesize.
  Medicine:
    group: Subject knowledge
    definition: Know patients, anatomy, disease, treatment and nutrition.
    examples:
      - A 58-year-old man comes to the emergency department with chest pain and sweating. What is the most likely diagnosis?
      - A 24-year-old woman has had fever and a rash for three days. Her blood pressure is normal. What is the next step in management?
      - Which drug is the first-line treatment for type 2 diabetes?
      - What is a common side effect of this medication?
      - Which nerve supplies the muscles of the forearm?
      - Which artery runs behind this bone?
      - What abnormality does the chest X-ray or the MRI scan show?
      - Which vitamin deficiency causes anaemia?
      - How much protein and fat should a healthy diet contain?
      - How is this virus transmitted, and which vaccine prevents the infection?
      - What are the risk factors for heart disease in older adults?
      - Which inherited disorder causes these symptoms?
      - How do the kidneys regulate blood volume?
      - What should a nurse check before giving an injection?
      - Which study design measures the prevalence of a disease?
      - How does ageing affect health?
      - List the clinical signs of dehydration.
      - Antibiotics do not cure viral infections.
  Engineering:
    group: Subject knowledge
    definition: Know circuits, machines, structures, heat transfer and fluid flow.
    examples:
      - Find the current through the 10 ohm resistor in the circuit.
      - What is the voltage gain of the transistor amplifier?
      - A three-phase induction motor runs at 1,440 rpm. What are its slip and efficiency?
      - A transformer is rated 50 kVA. Determine its losses at full load.
      - What is the characteristic impedance of the transmission line?
      - Find the transfer function of the control system, and say whether it is stable.
      - What is the Fourier or Laplace transform of the signal, and its bandwidth?
      - Which logic gates make up a flip-flop?
      - Water flows through a pipe of 4 in. diameter. Calculate the Reynolds number and the pressure drop.
      - Determine the rate of heat transfer through the wall of the heat exchanger, in Btu/hr.
      - Steam enters a turbine at 600 psia and 800 F. What is the thermal efficiency of the cycle?
      - Air flows through a nozzle at Mach 2. Find the stagnation pressure.
      - Estimate the mass transfer coefficient in the boundary layer over a flat plate.
      - What is the maximum bending stress in the steel beam?
      - What shaft diameter is needed to transmit the torque with a safety factor of 2?
      - Design a bearing, gear or weld for the given load.
      - Concrete is weak in tension.
  Economics:
    group: Subject knowledge
    definition: Know markets, supply and demand, money, growth and econometrics.
    examples:
      - What happens to the equilibrium price when demand rises and supply falls?
      - What is the price elasticity of demand for this good?
      - At what output does a monopolist maximize profit?
      - How do marginal cost and average cost behave in a perfectly competitive firm?
      - Which of these is counted in gross domestic product?
      - How does the central bank change the money supply and interest rates?
      - What fiscal policy would close a recessionary gap?
      - What is the relation between inflation and unemployment?
      - If the marginal propensity to consume is 0.8, what is the multiplier?
      - Which country has the comparative advantage, and who gains from trade?
      - How does a tariff or a weaker currency affect exports?
      - Why do externalities and public goods cause market failure?
      - How does a minimum wage affect the labor market?
      - What does autocorrelation in the residuals do to the OLS estimator of a time series?
      - Explain opportunity cost.
      - A price ceiling creates a shortage.
  Business:
    group: Subject knowledge
    definition: Know accounting, finance, marketing and management.
    examples:
      - What is the interest on a loan of $4,000 at 6% for 90 days?
      - What is the present value of an annuity that pays $500 a year?
      - A retailer buys an item for $60 and marks it up by 35%. What is the selling price after a trade discount?
      - Compute the annual depreciation of a machine that cost $20,000.
      - What are the company's net income and its ratio of assets to liabilities on the balance sheet?
      - What dividend per share and what yield does the stockholder receive?
      - What is the expected return of the portfolio, and the price of the bond or option?
      - How much is the premium on the insurance policy, and how much will the insurer pay?
      - What are the employee's commission, payroll tax and net pay?
      - How many units must the firm sell to break even?
      - What should the auditor do on finding a misstatement?
      - Which marketing strategy segments customers by their lifestyle?
      - How does advertising build a brand?
      - Which style of leadership and organizational structure motivates staff?
      - What does corporate social responsibility demand towards stakeholders?
      - Prepare the cash flow statement.
      - Inventory is a current asset.
  Law:
    group: Subject knowledge
    definition: Know courts, crimes, contracts, property and legal theory.
    examples:
      - A defendant is charged with burglary after entering a house at night. Should he be convicted?
      - A buyer and a seller signed a written contract, and the seller refused to deliver. What damages can the buyer recover?
      - A pedestrian sues a driver for negligence. Who is likely to prevail?
      - At trial, the prosecutor offers a witness's earlier statement. Is the testimony admissible as evidence?
      - A landowner conveyed her property by deed to her son for life. Who holds title?
      - May the landlord evict the tenant before the lease ends?
      - A state passes a statute that restricts speech. Is it constitutional?
      - The police searched a car without a warrant. How should the court rule on the motion to suppress?
      - Does the federal court have jurisdiction over the plaintiff's claim?
      - What is the difference between murder and manslaughter at common law?
      - When is a treaty binding on a state under international law?
      - What does legal positivism say about the nature of law?
      - Which clause of the agreement limits liability?
      - State the best defense for the accused.
      - A contract needs offer, acceptance and consideration.
  History:
    group: Subject knowledge
    definition: Know past events, civilisations and historical sources.
    examples:
      - What were the main causes of the First World War?
      - Which empire ruled the region in the sixteenth century?
      - In which year did the revolution begin, and which king was overthrown?
      - Read the excerpt from a speech of 1863. Which historical development does it reflect?
      - The author of this letter from the colonies would most likely have supported which movement?
      - How did the industrial revolution change the lives of workers?
      - What did the treaty that ended the war provide?
      - Which dynasty built these monuments?
      - What does archaeological evidence tell about the first farming settlements?
      - When did early humans first make stone tools and leave Africa?
      - Why did the ancient Maya cities collapse?
      - How did trade routes spread religion in the Middle Ages?
      - Which president introduced these reforms?
      - Describe the consequences of the Cold War.
      - The Roman Republic preceded the Empire.
  Philosophy and religion:
    group: Subject knowledge
    definition: Know ethics, philosophers, fallacies and religions.
    aliases: [Philosophy]
    examples:
      - According to Kant, what makes an action morally right?
      - What does utilitarianism say about the greatest happiness?
      - How does Aristotle define virtue?
      - What does Hume claim about our knowledge of causes?
      - Which objection does the philosopher raise against this view of justice?
      - On this account, is euthanasia or capital punishment morally permissible?
      - Is free will compatible with determinism?
      - What is the argument for the existence of God from design?
      - Which fallacy attacks the person and not the argument?
      - Did the character in this scenario do something morally wrong?
      - What are the noble truths of Buddhism?
      - Which sacred text is central to this faith?
      - What does this term mean in the Hindu, Jewish or Islamic tradition?
      - Explain the problem of mind and body.
      - Socrates held that nobody does wrong willingly.
  Psychology:
    group: Subject knowledge
    definition: Know the mind, behaviour, development and therapy.
    examples:
      - How does classical conditioning differ from operant conditioning?
      - Which schedule of reinforcement resists extinction best?
      - In which of Piaget's stages does a child grasp conservation?
      - What does secure attachment in infants predict?
      - How is information moved from short-term to long-term memory?
      - Which symptoms mark a personality disorder or depression?
      - What would a cognitive therapist do with this client?
      - What should a psychologist do when a client's confidentiality is at stake?
      - What did the experiments on conformity and obedience show?
      - What is cognitive dissonance?
      - Which part of the brain is involved in emotion and perception?
      - What do the reliability and validity of an intelligence test measure?
      - How did Freud explain defense mechanisms?
      - Discuss the theories of motivation.
      - People tend to blame others' behavior on their character.
  General knowledge:
    group: Subject knowledge
    definition: Know facts about the world, such as geography, politics, culture, sport, brands and animals.
    aliases: [World knowledge]
    examples:
      - What is the capital of Peru?
      - Which river is the longest in Asia?
      - In which country is this landmark?
      - Who wrote the novel, and when was it published?
      - Who sang the song that topped the charts that year?
      - Who played the lead in the film?
      - When did the last season of the series come out?
      - Which team won the world cup in 1998?
      - Who was the first person to reach the South Pole?
      - Where does the name of this dish come from?
      - Which company makes this <thing>?
      - What style of architecture or furniture is this?
      - Which artist painted this?
      - Which holiday is this decoration for?
      - What does this flag or symbol stand for?
      - What does a <animal> usually eat, and where does it live in the wild?
      - Is this kind of plant safe for pets?
      - When was the <thing> invented?
      - How many members does the parliament have, and how are they elected?
      - What shapes a country's foreign and security policy?
      - What share of the world's population lives in cities?
      - Name the largest desert on Earth.
      - Canberra is the capital of Australia.
