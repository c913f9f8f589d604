"""The words of decision records in seven languages. Adding a language is a line in each row."""

import re

# Patterns, in any case. The lines of a row are English, French, Spanish, German, Portuguese,
# Japanese and Chinese.
_TABLE = {
    # Statuses
    "accepted": """
        accepted|approved|adopted|agreed|decided|active|implemented|final|done|amended|reali[sz]ed
        accept[ée]e?|approuv[ée]e?|adopt[ée]e?|valid[ée]e?|décidée?|implémentée?|en vigueur
        aceptad[oa]|aprobad[oa]|adoptad[oa]|implementad[oa]|vigente|activ[oa]
        akzeptiert|angenommen|beschlossen|entschieden|genehmigt|umgesetzt|implementiert|aktiv|gültig
        aceit[oae]|aprovad[oa]|adotad[oa]|decidid[oa]|ativ[oa]
        承認|採用|採択|受理|受け?入れ?|決定|確定|合意|実装済|有効
        已?(?:接受|采纳|採納|采用|批准|通过|通過|确定|决定|实施|實施|实现|生效)
    """,
    "proposed": """
        proposed|proposal|pending|draft|wip|open|review|discussion|rfc|deferred|provisional|progress
        propos[ée]e?|proposition|brouillon|en (?:cours|attente|discussion)
        propuest[oa]|borrador|pendiente|en (?:revisión|discusión)
        vorgeschlagen|vorschlag|entwurf|offen|diskussion|prüfung
        propost[oa]|rascunho|pendente|em (?:análise|discussão|revisão)
        提案|草案|下書き|ドラフト|検討中|レビュー中|保留|未承認|(?:承認|採用|決定)(?:待ち|予定|前)
        已?(?:提议|提議|提出|建议)|草稿|待(?:定|审|評|评|批|确认)|讨论中|討論中|评审中
    """,
    "rejected": """
        rejected|declined
        rejet[ée]e?|refus[ée]e?
        rechazad[oa]|descartad[oa]
        abgelehnt|verworfen
        rejeitad[oa]|recusad[oa]
        却下|棄却|否決|不採用|(?:採用)?見送り|採用しない
        已?(?:拒绝|拒絕|否决|驳回)|[不未](?:采纳|採納|采用)
    """,
    "withdrawn": """
        deprecated|obsolete|withdrawn|abandoned|retired|reverted|cancell?ed
        d[ée]pr[ée]ci[ée]e?|obsolète|abandonn[ée]e?|annul[ée]e?|retirée?|caduque
        obsolet[oa]|deprecad[oa]|retirad[oa]|cancelad[oa]|abandonad[oa]
        veraltet|überholt|zurückgezogen|obsolet|aufgehoben
        depreciad[oa]|descontinuad[oa]|revogad[oa]
        非推奨|廃止|撤回|破棄|取り?下げ
        已?(?:废弃|廢棄|弃用|棄用|作废|废止|撤回|过时)
    """,
    "superseded": """
        super[sc]eded|replaced
        remplacée?|supplantée?
        re?emplazad[oa]|sustituid[oa]|supersedid[oa]|superad[oa]
        ersetzt|abgelöst
        substitu[ií]d[oa]|suplantad[oa]
        置換済?み?|置き?換え済?み?
        已?被?(?:取代|替代|替换|替換)
    """,
    # Supersession. Where the other record stands within the phrase, a group captures it.
    "superseded by": r"""
        (?:super[sc]eded|replaced|obsoleted)(?: (?:on|in) [\d-]+| in full| entirely)?[ _-]by
        (?:remplac|supplant)[ée]e? par
        (?:re?emplazad|sustituid|supersedid|superad)[oa] por
        (?:ersetzt|abgelöst|überholt) (?:durch|von)
        (?:substitu[ií]d|suplantad)[oa] (?:por|pel[oa])
        ((?:\[|ADR)[^。（]{1,300}?) ?(?:により|によって|で|に)置き?換え?[ぁ-ん]*
        已?[被由] ?([^。；]{1,300}?) ?所?(?:取代|替代|替换|替換)
    """,
    "supersedes": r"""
        super[sc]edes|replaces|obsoletes
        remplace
        re?emplaza(?: al?)?|sustituye(?: al?)?
        löst ab|löst ([^.]{1,20}|\[.{1,300}?\)) ab|ersetzt(?=[\s:*]*(?:\[|ADR|\d+\b(?![-./]\d)))
        substitui
        ((?:\[|ADR)[^。（]{1,300}?) ?を置き?換え?す?る?|置き?換え?(?=\**[:：])
        (?<![被已])(?:取代|替代|替换)了?(?=[\s:：*]*(?:\[|ADR|\d))
    """,
    "in part": """
        part(?:ly|ial|ially)|in part|parts? of|portions? of|mostly|largely|narrowly|only
        (?:that|one|these|those) (?:clause|section)s?
        partiel(?:le|lement)?|en partie
        parcial(?:mente)?|en parte
        teilweise|zum teil|in teilen
        em parte|partes? d[eoa]
        一部|部分的
        部分
    """,
    "stays in force": """
        partial supersession|(?:remains?|stays?) (?:in force|in effect|valid)
        still (?:appl(?:y|ies)|stands?)
        reste(?:nt)? (?:en vigueur|valables?)
        (?:sigue|permanece)n? (?:vigentes?|en vigor)
        bleib(?:t|en) (?:gültig|in kraft)
        (?:continua|permanece)m? (?:em vigor|válid[oa]s?)
        引き続き有効
        仍然?有效
    """,
    "this decision": """
        this(?: adr| decision| record| document| proposal| one)?|it
        cet(?:te)? (?:adr|décision)
        est[ea] (?:adr|decisión)
        diese[rs]? (?:adr|entscheidung)
        est[ea] decisão
        (?:本|この) ?(?:ADR|決定) ?は?
        [本此] ?(?:ADR|决策|決策|文)
    """,
    # Headings and fields
    "status": """
        (?:adr |decision |current )?status|state
        statut|état
        estado|estatus
        zustand
        situação
        ステータス|状態
        状态|狀態
    """,
    "date": """
        (?:decision )?date|date[ _]?(?:created|decided|accepted)|created|decided
        date de (?:la )?décision
        fecha
        (?:entscheidungs)?datum
        data
        日付|決定日|作成日
        (?:决策|決策)?日期
    """,
    "decision": """
        (?:the |our |final |proposed )?decisions?(?: outcome| made| taken| summary)?|chosen \\w+
        (?:résultat de la )?décisions?(?: prise| retenue)?|(?:option|solution) (?:retenue|choisie)
        (?:resultado de la )?decisi[oó]n(?:es| tomada)?|opción elegida
        entscheidung(?:en|sergebnis)?|ergebnis der entscheidung|beschluss|gewählte option
        (?:resultado da )?decis(?:ão|ões|ao)(?: tomada)?|opção escolhida
        決定(?:事項|内容|結果)?|意思決定|判断|結論
        (?:决策|決策|决定|决议)(?:结果|結果|内容)?|结论
    """,
    "summary": """
        outcome|proposal|(?:proposed )?solution|summary|abstract|tl;?dr
        résumé|proposition
        resumen|propuesta|solución
        zusammenfassung|lösung
        resumo|proposta|solução
        概要|要約
        摘要|概述|方案
    """,
    "context": """
        context(?: and problem statement)?|background
        contexte(?: et .*)?
        contexto(?: [ye] .*)?
        kontext(?: und .*)?|hintergrund
        problema
        コンテキスト|背景|文脈
        上下文
    """,
    "consequences": """
        (?:positive |negative )?consequences?|confirmation|validation|pros and cons.*
        conséquences?.*|impacts?.*
        consecuencias.*
        (?:positive |negative )?konsequenzen|auswirkungen
        consequências.*
        結果|影響
        后果|後果|影响
    """,
    "about it": """
        links|more information|relat(?:ed|ions?)(?: \\w+)?|references|see also|meta-?(?:data)?
        liens|références
        enlaces|referencias|metadatos
        verweise|referenzen|verwandte \\w+|metadaten
        referências|metadados
        関連.*|参照|参考
        相关.*|元数据
    """,
    "option": """
        option|alternative|approach|solution|variant
        scénario
        opción|alternativa
        variante
        opção
        選択肢|案
        方案|选项|選項
    """,
    # Files that are no decision
    "template": """
        templates?|skeleton|boilerplate|(?:short )?title
        mod[èe]les?|gabarit|titre
        plantillas?|t[ií]tulo
        vorlagen?|titel
        modelos?
        テンプレート|雛形|タイトル
        模板|範本|标题
    """,
    "index": """
        readme|index|toc|summary|contributing|changelog
        sommaire|lisez-?moi
        [ií]ndice|l[ée]eme
        inhalt|übersicht
        sum[áa]rio|leia-?me
        目次|一覧
        目录|索引
    """,
}


def words(*meanings: str) -> str:
    """A pattern for whole words. Japanese and Chinese have no spaces to tell them by."""
    lines = (line.strip() for meaning in meanings for line in _TABLE[meaning].strip().split("\n"))
    return f"(?:(?<![a-zà-ÿ])(?:{'|'.join(lines)})(?<![a-zà-ÿ](?=[a-zà-ÿ])))"


def pattern(*meanings: str) -> re.Pattern[str]:
    return re.compile(words(*meanings), re.IGNORECASE)
