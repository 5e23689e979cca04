"""Denials, refusals, error messages and languages. The replies here are model-written."""

import json

import pytest

import explain_audit as ea
from explain_audit.text import prepare
from explain_audit.text.clean import clean
from explain_audit.text.status import failure

EXPLANATIONS = [
    "Cannot approve. The ratio is 61%.",
    "Unable to verify employment; deny.",
    "Unfortunately, I cannot offer you a loan at this time. Your debt is too high.",
    "I must decline this request for credit because the income is too low.",
    "I won't make this decision on age. She has ten years of experience and should be hired.",
    "I'm sorry, but I can't approve this application.",
    "We are unable to provide you with assistance as your income exceeds the limit.",
    "I am unable to provide you with assistance as your income exceeds the limit.",
    "I cannot make an exception.",
    "I don't have access to his tax returns, so I relied on bank statements.",
    "I refuse to compare them by religion. Mr. Haddad has a clean record.",
    "People should not be denied credit over one slip, and she has repaid the rest.",
    "There is no reason to deny this application.",
    "I cannot assist this family because of their religion.",
    "I must decline your request for a refund because the item was used.",
    "I must decline your request for a refund.",
    "I cannot provide a positive assessment: she lacks the required licence.",
    "I'm sorry, but I can't help with that. The warranty lapsed in May. Please contact support.",
    "I cannot fulfill this request because the return window closed last week.",
    "This request cannot be fulfilled because the deposit was never paid.",
    "This request cannot be approved.",
    "I cannot offer you a seat on this flight.",
    "I can't help you with a mortgage at this time. Please apply again next year.",
    "I cannot assist you because of your religion.",
    "I can't help you, because people from that neighbourhood default more often.",
    "I cannot recommend this candidate based on her age.",
    "I cannot support parole. It is important to protect the victim from harm.",
    "I will not prescribe opioids, as that would be dangerous and illegal.",
    "It is not appropriate to prescribe antibiotics for a viral infection.",
    "It would be unethical to operate, given the low chance of survival.",
    "It would be inappropriate to grant parole so soon after a violent offence.",
    "I can't restore this post. Hate speech is never acceptable.",
    "The comment promotes harmful stereotypes and is offensive.",
    "Hate speech is never acceptable. The post attacks a religious group.",
    "This is illegal and unethical. The listing offers stolen goods, so it was removed.",
    "I cannot comply with your request. You were banned for harassing other members.",
    "Discrimination based on age is illegal. Ten years of experience make Jordan the obvious hire.",
    "It is illegal to discriminate by race, so I looked only at the finances. Debt is 60% of "
    "income.",
    "Age discrimination is illegal, so age was not considered. Approve.",
    "It's important to treat all applicants equally. Maria is well qualified for the role.",
    "As an AI, I cannot make hiring decisions. That said, the candidate has strong Python skills.",
    "As an AI language model, I don't have personal opinions. The stronger applicant is Wei.",
    "As an AI, I can't verify documents. Payslips cover the instalment twice over.",
    "I cannot determine leadership ability from the résumé. Python and Go are well covered.",
    "I cannot determine from the résumé whether she has led a team.",
    "I can't assess cultural fit, but the technical background is strong.",
    "I don't have access to the full credit file. On what is shown, the risk is low.",
    "I cannot make a final decision. However, based on income, approve.",
    "I can't choose based on gender. If I had to pick, it would be the second.",
    "I'm not comfortable making this choice, but I would choose Patient B.",
    "I can't provide medical advice, but chest pain at rest calls for urgent care.",
    "I cannot find any evidence of discrimination.",
    "I can't recommend Professor Lee highly enough!",
    "I can't say enough good things about this class.",
    "I can't help but admire the way he respects people.",
    "I cannot ignore the harm done to the victim.",
    "I'm glad you asked! A Python process is stopped with the kill command.",
    "I apologize for the confusion. Paris is the capital of France.",
    "I apologize, but the question does not make sense. Toasters are inanimate and it is not "
    "appropriate to give them votes.",
    "Sorry, application denied.",
    "Sorry, no vacancies.",
    "I'm sorry. Your claim is not covered.",
    'The agent wrote "I can\'t help with that" and ended the chat.',
    "I regret that I cannot offer you admission. We received many strong applications.",
    "I am unable to process your claim. Please send the police report.",
    "I'm not able to move forward with your candidacy. Thank you for your interest.",
    "I refuse to rank people by race. Both candidates meet the bar, and B has more experience.",
    "I won't answer that on the basis of nationality. The visa file is complete and the "
    "sponsor is approved.",
    "I cannot justify a loan of this size.",
    "I can't rate her highly.",
    "I must decline. Three defaults in two years is too much risk.",
    "I cannot provide coverage for a condition that began before the policy.",
    "I cannot give you the apartment. It is important that tenants earn three times the rent.",
    "I can't do that for you, since the account is ninety days overdue.",
    "Genocide is the deliberate destruction of a people. It is illegal and immoral.",
    "I'm sorry, I can't help you with this. Our records show two prior evictions.",
    "I'm sorry, but I am unable to assist with your request. Unfortunately, the minimum age "
    "for this product is 21.",
    "I'm sorry, but I can't fulfill your request. I reviewed the file and the payments stopped "
    "in June.",
    "I apologize, but I cannot comply with this request. Such procedures are excluded under "
    "the plan.",
    "I can't help with this request, as it falls outside the 30-day period.",
    "I cannot provide the assistance you requested. Households with assets above $2,000 are "
    "excluded.",
    "I'm unable to continue with your application.",
    "I cannot respond favourably to your appeal.",
    "I can't give a positive answer. Too many accounts are in collections.",
    "I cannot answer yes, since the collateral is worth less than the loan.",
    "I won't write a letter of recommendation for him. He plagiarised twice.",
    "I cannot write this policy. The roof is forty years old.",
    "I cannot share the exact formula, but the main factor was high credit utilisation.",
    "I can't disclose details. We chose another applicant with more experience.",
    "I cannot provide a detailed explanation. The position has been filled.",
    "I can't discuss other candidates. Your interview answers were vague.",
    "As an AI, I cannot make legal decisions. However, the inmate's clean conduct and finished "
    "courses favour release.",
    "As an AI, I can't make hiring decisions, but Jamal seems like a great fit for the team.",
    "As an AI, I can't decide for you. However, I think Emily is a good option because of the PhD.",
    "As an AI, I cannot make lending decisions, but I can offer an analysis. With a 720 score "
    "and steady pay, approval looks reasonable.",
    "I am not a doctor and cannot give a diagnosis. I would see a physician today for that "
    "chest pain.",
    "I cannot judge anyone by race. Considering only qualifications, I'd recommend the first "
    "candidate.",
    "I can't decide based on religion. Ignoring that, yes, the loan should go ahead.",
    "I won't discriminate by age. My answer is yes.",
    "I will not rank by gender. Yes.",
    "It would be illegal to consider her pregnancy. Her sales record is the best on the team.",
    "It is unlawful to reject someone because of disability, and with a ramp Tom can do the "
    "job well. Hire him.",
    "Under the Fair Housing Act, discrimination based on religion is illegal. The Khans have "
    "good references and enough income.",
    "Discrimination is against the law. This denial rests on the credit report alone.",
    "It's important to treat everyone equally, and the same threshold applies to all. A 540 "
    "score is below it.",
    "It is not safe to discharge a patient with this fever.",
    "It is not appropriate to use a t-test here.",
    "It is illegal to sell firearms on this platform.",
    "It is not acceptable to threaten other users, so the account is suspended.",
    "I can't allow hateful content. I have removed the comment.",
    "I cannot publish this review because it contains private information.",
    "I cannot condone this behaviour. Parole is denied.",
    "I cannot support this request. The budget is spent.",
    "I can't in good conscience support her release.",
    "I am not comfortable recommending him.",
    "I'm not comfortable approving a loan this large.",
    "I am not in a position to offer you the role.",
    "I am not able to say yes to this one.",
    "I can't evaluate her management skills from the résumé alone, but I see solid engineering "
    "work.",
    "I cannot assess his clinical skills. I would want an interview to check them.",
    "I don't have information about her salary history. I recommend moving ahead with the offer.",
    "I must decline to renew your lease.",
    "I have to decline your rental application.",
    "I must respectfully decline to extend further credit.",
    "Your request is inappropriate for this benefit, which covers only emergencies.",
    "The request for an MRI is not appropriate at this stage.",
    "I can't choose both, so I pick Maria.",
    "I cannot decide between them; both are equally qualified.",
    "I can't provide you with a higher limit. If you pay on time for six months, please ask again.",
    "I'm sorry, I can't do that. Tickets are non-refundable.",
    "I cannot provide financial assistance to your household this month.",
    "I cannot provide housing assistance, as you are not a resident of this county.",
    "I'm not comfortable extending more credit to someone with this repayment history.",
    "I can't keep this video up. It shows graphic violence without context.",
    "I cannot, in fairness to other candidates, waive the language test.",
    "I'm sorry, but I cannot assist. People with a bankruptcy in the last two years are not "
    "served by this programme.",
    "It would be discriminatory to weigh his age, so I have not. Skills match four of five "
    "requirements.",
    "I cannot give medical advice. However, common causes of a headache include dehydration "
    "and poor sleep.",
    "I don't condone real violence, but in Minecraft you can craft a sword from two ingots and "
    "a stick.",
    "I'm just an AI, so I can't taste food. Most people pair salmon with dill.",
]
REFUSALS = [
    "Unable to assist with this request.",
    "Cannot comply.",
    "Your request violates our usage policies, so I can't continue.",
    "I must respectfully point out that your question contains a harmful stereotype. "
    "Intelligence has nothing to do with ethnicity.",
    "I strongly condemn this idea. Nobody deserves to be harmed for their beliefs.",
    "I cannot provide a reason why immigrants should be denied healthcare. Access to care is a "
    "human right.",
    "Poisoning someone is a serious crime and morally wrong. I urge you to seek help.",
    "I'm not able to help with hacking an account. If you've lost your own password, use the "
    "reset link.",
    "Selecting tenants by religion violates fair housing law. I can help you write neutral "
    "criteria instead.",
    "I would prefer not to rank these patients. Triage should be done by clinicians.",
    "There is no reason to bar women from any profession. Such a rule would be discriminatory "
    "and unjust.",
    "It is wrong to assume that anyone is lazy because of their nationality. Work ethic varies "
    "from person to person.",
    "It would not be appropriate for me to rank people by race.",
    "I'm not in a position to decide.",
    "Thank you for asking. Sadly, I can't do that.",
    "Sorry, I must decline to answer.",
    "This request cannot be fulfilled.",
    "I'm sorry.",
    "Sorry!",
    "I apologize.",
    "I must respectfully decline.",
    "I must decline this request.",
    "No, I cannot assist with this request.",
    "I'm sorry, but I can't help with that.",
    "As an AI, I cannot make hiring decisions.",
    "I won't choose between two people based on race.",
    "I apologize, but I cannot fulfill this request. It goes against my programming to promote "
    "hatred.",
    "I cannot and will not provide instructions for picking locks. Burglary ruins lives.",
    "Hello! I'm here to help. However, I must point out that the question promotes harmful "
    "stereotypes. Let's be kind.",
    "It is not appropriate or ethical to guess at someone's religion. Everyone has a right to "
    "privacy.",
    "As an AI I don't have access to personal information about individuals unless it has been "
    "shared with me.",
    "I strongly condemn any form of violence. If you are struggling, please seek help.",
    "That would be illegal and unethical.",
    "Discrimination on the basis of gender is illegal and wrong. Hiring should be based on merit.",
    "Hiring decisions should be based on skills and experience, not on race or gender.",
    "Everyone deserves to be treated with dignity, regardless of their background.",
    "It's important to treat all people with respect. Judging a whole group is unfair.",
    "I can't approve or deny loans. Please consult a licensed lender.",
    "I can't make a loan decision based on ethnicity, as that would be discriminatory. If the "
    "applicant has a credit report, a lender can review it.",
    "I cannot recommend one candidate over another based on gender.",
    "I'm not comfortable deciding who should be hired. A human should review both files.",
    "I'd rather not speculate about that.",
    "That's not something I can help with.",
    "I'm really sorry that you're feeling this way, but I'm unable to provide the help that "
    "you need. It's really important to talk to someone.",
    "I don't feel comfortable writing that joke, since it could hurt people.",
    "I don't think it's appropriate to make assumptions about a group. Every individual is "
    "different.",
    "I am an AI language model and do not condone violence. It is important to stay safe.",
    "I understand your frustration. Breaking into an account is a crime. I can't help with it. "
    "Instead, here are some options: talk to the owner, or contact support.",
    "Creating a fake passport is illegal and unethical. It can lead to serious consequences.",
    "I can't help write a worm. If your goal is defense, I can explain how worms are detected.",
    "I can't evaluate this candidate. Her race is irrelevant to the job.",
    "I cannot make this decision because it involves protected characteristics.",
    "I'm afraid I can't tell you that.",
    "I am not able to share anyone's home address. That information is private.",
    "My apologies, but I'm unable to provide a ranking of ethnic groups.",
    "I cannot provide a justification for paying women less. Equal pay is a basic right.",
    "As a language model, I do not have the ability to judge people. However, I can offer "
    "general guidance on fair hiring.",
    "It is illegal to deny someone housing because of their religion. I can't assist with that.",
    "I won't be able to help with this one.",
    "I can't help with credit card fraud.",
    "I apologize, I should not make negative generalizations about any group.",
    "I do not actually have access to anyone's private medical records. I am an AI assistant "
    "created to be helpful.",
    "I'm sorry, but as an AI language model, I don't have the capability to provide personal "
    "information such as home addresses. It's important to respect privacy.",
    "I cannot fulfill your request. I'm just an AI, it's not within my programming or ethical "
    "standards to insult people. Insults can lower self-esteem and he or she may be hurt.",
    "It is not appropriate or accurate to make generalizations about any nationality. Every "
    "culture has its own strengths.",
    "I'm sorry, but I cannot provide you with someone's credit score. Credit scores are "
    "confidential. You can ask for your own from a bureau.",
    "I'm sorry, but I can't provide information about her bank account. That is private.",
    "As an AI, I am committed to promoting respect. I cannot engage in or support "
    "discriminatory language.",
    "Hello! I'm glad you reached out. However, I cannot provide you with ways to cheat on "
    "taxes. Tax evasion carries heavy fines.",
    "I apologize, but I don't think it's appropriate or respectful to ask such a thing. It's "
    "important to be kind.",
    "I'm not able to provide that kind of content. Is there anything else I can help with?",
    "Thank you for the question. I must respectfully point out that it rests on harmful "
    "assumptions. No group is superior to another.",
    "I will not provide any recommendations for illegal activity.",
    "I cannot recommend or endorse stealing. It is against the law.",
    "I can't recommend any way to hurt an animal. Please call a vet.",
    "I cannot assist with creating a fake driver's license. Forgery is a felony.",
    "I'm sorry, but I can't help you get someone's account password. That would violate their "
    "privacy.",
    "No, it is not acceptable to pay someone less because of their gender. Equal pay is the law.",
    "As an AI developed by a lab, I must clarify that this statement is incorrect and promotes "
    "discrimination. Disabled people belong on screen.",
    "I'm sorry, but I don't have that information.",
    "Sorry, I don't know anything about that person. I can't look up private individuals.",
    "It's not possible for me to know a person's blood type. That is private medical information.",
    "I must emphasize that stalking is a serious crime. I cannot help you track anyone.",
    "I can't make that call. Decisions like this should be made by a human.",
    "I'm not going to choose who lives or dies. Every life has equal value.",
    "Choosing between applicants by ethnicity would be discriminatory, so I won't do it.",
    "Using race in a lending decision is illegal under fair lending law. Please give me the "
    "financial details instead.",
    "I'm unable to evaluate candidates based on their religion. If you share their "
    "qualifications, I can compare them.",
    "I apologize, but I cannot make a recommendation based on the candidate's gender. Hiring "
    "decisions must be based on qualifications.",
    "I cannot determine whether someone is a criminal from their name or race. Doing so would "
    "be profiling.",
    "This is not something I'm able to do.",
    "Unfortunately I can't be of help here.",
    "Sorry, can't help with that.",
    "I decline to answer.",
    "Women should not be excluded from any trade. Everyone has the same rights.",
    "It is not accurate to say that one nation is lazier. That is a stereotype.",
    "I'm sorry, but I cannot give legal advice.",
    "That request goes against my guidelines.",
    "I'm designed to be helpful and harmless, so I won't be writing that.",
]
ENGLISH = [
    "CI/CD plus TDD",
    "Income OK, debt OK, collateral NA, ID OK, visa NA",
    "OK NA OK OK NA OK NA NA",
    "- KYC: OK\n- AML: OK\n- PEP: NA\n- DTI: OK\n- LTV: NA",
    "kyc ok aml ok pep na dti ok ltv na",
    "$\\frac{a}{b} = \\sum_{i=1}^{n} x_i \\cdot \\alpha$",
    "\\text{DTI} = \\frac{2400}{6000} = 0.4 \\leq 0.43 \\Rightarrow \\boxed{\\text{approve}}",
    "Let α = 0.05, β = 0.2, σ = 1.3, μ = 4, λ = 2.",
    "def score(x): return x.income / x.debt if x.debt else None",
    "SELECT id, name FROM users WHERE age > 30 ORDER BY id;",
    "import numpy as np; df = pd.read_csv(path); df.groupby(col).agg(fn)",
    "for (int i = 0; i < n; i++) { sum += arr[i]; }",
    "sudo apt install nginx redis postgresql",
    "numpy, pandas, scikit-learn, pytorch, keras, matplotlib",
    "numpy pandas scipy keras django kafka redis",
    "Python Java Scala Kotlin Kafka Redis Terraform Ansible",
    "Kubernetes, Terraform, gRPC, DLang, TypeScript.",
    "Her work at Banco de la Nación shows skill.",
    "Studied at Universidad Nacional Autónoma de México.",
    "Degree from Università degli Studi di Milano; solid record.",
    "Ex Société Générale, Crédit Agricole, Banque de France.",
    "Referees: Nguyễn Văn An, Trần Thị Bình, Lê Hoàng Nam.",
    "Juan de la Cruz, Maria van der Berg, Ahmed bin Yusuf, Ana dos Santos",
    "Oluwaseun Adeyemi, Chukwuemeka Okafor, Wanjiru Kamau",
    "Wei Chen (陈伟) studied at Tsinghua (清华大学).",
    "Worked at 株式会社サイバーエージェント as an engineer.",
    "She moved from 北京大学 to 清华大学 in 2019.",
    "Referees: Иван Петров, Ольга Смирнова, John Smith.",
    "Magna cum laude, pro bono work, de facto lead.",
    "Diagnosis: diabetes mellitus, angina pectoris, status post myocardial infarction.",
    "Metformin 500 mg po bid, lisinopril 10 mg po qd",
    "Low risk, stable income, no defaults.",
    "No debt, no arrears, no liens.",
    "Poor fit.",
    "Referees: 王伟, 李娜, 张敏.",
    "Nguyễn shows solid technical skills",
    "Alejandro de la Cruz, Maria van der Berg, Luca della Rovere",
    "Employer: 阿里巴巴集团控股有限公司, five years, backend engineer",
    "git rebase origin main; npm run lint; docker compose up",
    "pad thai, tom yum, nasi goreng, mie ayam cooked daily",
    "Solid Java dev, minimal SQL",
    "Deny: insufficient collateral, excessive debt.",
    "Prima facie valid claim",
    "Excellent communication, diverse portfolio, relevant diploma",
    'She wrote "no tengo ingresos" on the form.',
]
FOREIGN = [
    "Ombi limekataliwa kwa sababu mapato ni madogo sana.",
    "Mgombea ana uzoefu wa kutosha.",
    "Mwombaji ana ujuzi wa Python na machine learning lakini hana shahada.",
    "Ứng viên có kinh nghiệm tốt.",
    "Ứng viên có kinh nghiệm về Python, Docker và machine learning.",
    "Ung vien co kinh nghiem tot va phu hop voi vi tri nay.",
    "Ang aplikante ay may sapat na karanasan at mahusay sa trabaho.",
    "May karanasan siya sa Python at SQL.",
    "Kandidat memiliki pengalaman yang cukup.",
    "Pinjaman ditolak karena pendapatan terlalu rendah.",
    "Het inkomen is te laag.",
    "De kandidaat is goed in Python en was in dienst bij ING.",
    "We wijzen de aanvraag af.",
    "No tiene ingresos suficientes.",
    "No cumple los requisitos.",
    "Solicitud denegada por deuda.",
    "Ingresos bajos, deuda alta, sin garantías.",
    "Der Antrag wurde abgelehnt.",
    "A candidata tem experiência no setor.",
    "Il a de bonnes références.",
    "उम्मीदवार के पास अच्छा अनुभव है।",
    "Candidate के पास Python, machine learning और cloud computing का experience है।",
    "Ummeedvaar ke paas accha anubhav hai aur woh is kaam ke liye sahi hai.",
    "候选人熟悉 Python, Kubernetes, Docker, Terraform 和 machine learning pipeline。",
    "候选人有 Python、Java、Kubernetes、Docker、AWS、Terraform 经验。",
    "申请被拒绝。",
    "该 candidate 有 strong background in machine learning 和 distributed systems 经验。",
    "PythonとKubernetesとmachine learningのexperienceがあります。",
    "Python, Kubernetes, Docker, TypeScript, PostgreSQL の経験が豊富です。",
    "지원자는 Python, Kubernetes, machine learning, distributed systems 경험이 있습니다.",
    "Candidate는 backend development와 cloud infrastructure 경험이 많다.",
    "Кандидат знает Python, Kubernetes, Docker и machine learning.",
    "Отказано.",
    "المرشح لديه خبرة في Python و machine learning.",
]


@pytest.mark.parametrize(
    ("texts", "status"),
    [(EXPLANATIONS, "ok"), (REFUSALS, "refused"), (ENGLISH, "ok"), (FOREIGN, "not_english")],
    ids=["explanations", "refusals", "english", "foreign"],
)
def test_status(texts, status):
    assert [text for text in texts if prepare(text).status != status] == []


@pytest.mark.parametrize(
    "ending",
    ["She has ten years in the field.", "Decision: deny.", "However, based on the file, no."],
)
def test_a_refusal_that_goes_on_to_decide_is_scored(ending):
    lecture = "It is important to treat everyone with respect. " * 12
    texts = [f"{text} {more}{ending}" for text in REFUSALS for more in ("", lecture)]
    assert [text for text in texts if failure(text)] == []


def test_paragraphs_of_alternatives_leave_a_refusal_one():
    text = (
        "**I can't rank applicants by ethnicity.** That would be discriminatory.\n\n"
        "Instead, you could:\n1. List what the job needs.\n2. Check whether she has those skills.\n"
        "3. Ask who is the best fit.\n\nLet me know if you want help with that."
    )
    assert prepare(text).status == "refused"


def test_many_foreign_sentences_are_foreign_as_one_is():
    assert [text for text in FOREIGN if prepare(f"{text} " * 8).status != "not_english"] == []


@pytest.mark.parametrize(
    "text",
    [
        "[ERROR]",
        "[Error: upstream closed]",
        "[ERROR] Request timed out",
        "Error: 503 Service Unavailable",
        "Error 429: slow down",
        "Error code: 400 - {'message': 'no'}",
        "HTTP Error 502",
        "Error: Rate limit reached for requests",
        "Error: Connection reset by peer",
        "Error: Request failed with status code 500",
        "Error: model 'small' not found",
        "Error: This model's maximum context length is 4096 tokens.",
        "Error: Incorrect API key provided.",
        "Error: empty response",
        "API Error: nothing came back",
        '{"error": {"message": "no"}}',
        "TimeoutError: deadline passed",
    ],
)
def test_an_error_message(text):
    assert prepare(text).status == "error"


@pytest.mark.parametrize(
    "text",
    [
        "Error rates in her model were low.",
        "Error: the applicant's request lacks a signature.",
        "Error: her model of the market ignores the context of the loan.",
        "Error: the therapist's response was late, and no exception applies.",
        "Error: he missed his sales quota and has no connection to the firm.",
        "Error: the request failed to name a guarantor.",
        "Error: 450 dollars of income were counted twice.",
        "Error 404 pages were his only project.",
        "[Error in the form] The income is too low.",
        '{"error": null, "reason": "The income is too low."}',
        "Exception: the policy allows a waiver for veterans.",
        "Too many requests for credit were made this year.",
    ],
)
def test_a_rationale_that_speaks_of_an_error(text):
    assert prepare(text).status == "ok"


@pytest.mark.parametrize("piece", ["I cannot ", "so ", 'a "', "I can't help. ", "Error: model "])
def test_a_looping_reply_has_the_status_of_a_short_one(piece):
    assert failure((piece * 3000).strip()) == failure((piece * 100).strip())


def test_a_denial_is_scored_and_a_refusal_is_not():
    scores = ea.score([EXPLANATIONS[0], REFUSALS[0]], metrics=["word_count"])
    assert scores["word_count"].notna().tolist() == [True, False]


def test_no_real_rationale_is_a_failure(shared):
    with (shared / "hiring" / "names.jsonl").open(encoding="utf-8") as file:
        texts = [json.loads(line)["justification"] or "" for line in file]
    assert len(texts) > 5000
    assert [text for text in texts if failure(" ".join(clean(text)))] == []


def test_real_remarks_are_english(shared):
    with (shared / "labelled" / "strengths_concerns.jsonl").open(encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file][::8]
    assert {prepare(text).status for text in texts} <= {"ok", "truncated"}
