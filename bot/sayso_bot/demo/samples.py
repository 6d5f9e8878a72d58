"""Files that the start form of `reconcile` offers. The payments are saved as a bank might."""

_INVOICES = """\
reference,date,amount
00101,2030-01-07,1250.00
00102,2030-01-08,149.90
00103,2030-01-09,780.00
00104,2030-01-14,2400.00
00105,2030-01-15,64.50
00106,2030-01-18,310.00
00107,2030-01-21,95.00
00108,2030-01-22,1875.25
"""
_PAYMENTS = """\
Account statement, January;;

Date;Reference;Amount
17.01.2030;00101;1.250,00
18.01.2030;00102;149,90
21.01.2030;00103;708,00
24.01.2030;00104;2.400,00

28.01.2030;00107;95,00
29.01.2030;00107;95,00
30.01.2030;00108;1.875,25
31.01.2030;00230;42,00
"""
SAMPLES = {
    "invoices": {"invoices.csv": _INVOICES},
    "payments": {
        "payments.csv": _PAYMENTS,
        "unclear-date.csv": "reference,date,amount\n00101,01/02/2030,1250.00\n",
    },
}
