"""The same bank statements, written in each format. The readers' tests use these too."""

from dataclasses import dataclass
from datetime import date, timedelta
from xml.sax.saxutils import escape

from recon.model.money import decimal_text

Line = tuple[date, int, str, str]  # day, cents, reference, text


@dataclass(frozen=True)
class Sheet:
    lines: list[Line]
    first: date
    last: date
    opening: int = 0
    account: str = "DE00123"

    @property
    def closing(self) -> int:
        return self.opening + sum(line[1] for line in self.lines)


def _major(cents: int) -> str:
    return decimal_text(cents, 2, grouped=False)


def camt053(*sheets: Sheet) -> str:
    def money(cents: int) -> str:
        mark = "DBIT" if cents < 0 else "CRDT"
        return f'<Amt Ccy="EUR">{_major(abs(cents))}</Amt><CdtDbtInd>{mark}</CdtDbtInd>'

    def balance(kind: str, cents: int, day: date) -> str:
        return (
            f"<Bal><Tp><CdOrPrtry><Cd>{kind}</Cd></CdOrPrtry></Tp>{money(cents)}"
            f"<Dt><Dt>{day}</Dt></Dt></Bal>"
        )

    out = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt>',
    ]
    for sheet in sheets:
        out += [
            f"<Stmt><Id>1</Id><Acct><Id><IBAN>{sheet.account}</IBAN></Id><Ccy>EUR</Ccy></Acct>",
            balance("OPBD", sheet.opening, sheet.first),
            balance("CLBD", sheet.closing, sheet.last),
        ]
        out += (
            f"<Ntry>{money(cents)}<Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>{day}</Dt></BookgDt>"
            f"<NtryDtls><TxDtls><Refs><EndToEndId>{reference}</EndToEndId></Refs>"
            f"<RmtInf><Ustrd>{escape(text)}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>"
            for day, cents, reference, text in sheet.lines
        )
        out.append("</Stmt>")
    return "\n".join([*out, "</BkToCstmrStmt></Document>\n"])


def mt940(*sheets: Sheet) -> str:
    def money(cents: int, between: str = "") -> str:
        return "CD"[cents < 0] + between + _major(abs(cents)).replace(".", ",")

    out = []
    for sheet in sheets:
        eve = sheet.first - timedelta(days=1)
        out += [":20:START", f":25:{sheet.account}", ":28C:1"]
        out.append(f":60F:{money(sheet.opening, f'{eve:%y%m%d}EUR')}")
        for day, cents, reference, text in sheet.lines:
            wrapped = "\n".join(text[at : at + 65] for at in range(0, len(text), 65))
            out += [f":61:{day:%y%m%d%m%d}{money(cents)}NTRF{reference or 'NONREF'}"]
            out += [f":86:{wrapped}"]
        out += [f":62F:{money(sheet.closing, f'{sheet.last:%y%m%d}EUR')}", "-"]
    return "\n".join(out) + "\n"


def bai2(*sheets: Sheet) -> str:
    """One transmission a sheet, with one group a day."""
    out: list[str] = []
    for sheet in sheets:
        days: dict[date, list[Line]] = {
            sheet.first + timedelta(days=n): [] for n in range((sheet.last - sheet.first).days + 1)
        }
        for line in sheet.lines:
            days[line[0]].append(line)
        start, balance, file_total = len(out), sheet.opening, 0
        out.append(f"01,BANK,US,{sheet.last:%y%m%d},2359,1,,,2/")
        for day, lines in days.items():
            opening, balance = balance, balance + sum(line[1] for line in lines)
            total = opening + balance + sum(abs(line[1]) for line in lines)
            file_total += total
            out.append(f"02,US,BANK,1,{day:%y%m%d},2400,EUR,2/")
            out.append(f"03,{sheet.account},,010,{opening},,,015,{balance},,/")
            out += (
                f"16,{451 if cents < 0 else 142},{abs(cents)},Z,{reference},,{text}"
                for _, cents, reference, text in lines
            )
            out += [f"49,{total},{len(lines) + 2}/", f"98,{total},1,{len(lines) + 4}/"]
        out.append(f"99,{file_total},{len(days)},{len(out) - start + 1}/")
    return "\n".join(out) + "\n"


def ofx(*sheets: Sheet) -> str:
    out = ["OFXHEADER:100", "DATA:OFXSGML", "VERSION:102", "", "<OFX><BANKMSGSRSV1>"]
    for sheet in sheets:
        out += [
            f"<STMTTRNRS><STMTRS><CURDEF>EUR<BANKACCTFROM><ACCTID>{sheet.account}</BANKACCTFROM>",
            f"<BANKTRANLIST><DTSTART>{sheet.first:%Y%m%d}<DTEND>{sheet.last:%Y%m%d}",
        ]
        out += (
            f"<STMTTRN><TRNTYPE>OTHER<DTPOSTED>{day:%Y%m%d}<TRNAMT>{_major(cents)}"
            f"<FITID>{reference}<MEMO>{escape(text)}</STMTTRN>"
            for day, cents, reference, text in sheet.lines
        )
        out += [
            f"</BANKTRANLIST><LEDGERBAL><BALAMT>{_major(sheet.closing)}",
            f"<DTASOF>{sheet.last:%Y%m%d}</LEDGERBAL></STMTRS></STMTTRNRS>",
        ]
    return "\n".join([*out, "</BANKMSGSRSV1></OFX>\n"])


WRITERS = {"camt.053": camt053, "mt940": mt940, "bai2": bai2, "ofx": ofx}
