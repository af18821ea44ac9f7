# Given a baseline and a newer description from abidw, prints the newer one with each struct cut to
# its size in the baseline. libabigail's own rule for appended fields would also hide any other
# change to such a struct.

function attribute(name) {
    match($0, " " name "='[^']*'")
    return RSTART ? substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 4) : ""
}

NR == FNR {
    if (/<class-decl / && attribute("size-in-bits") != "")
        old_size[attribute("name")] = attribute("size-in-bits") + 0
    next
}

/<class-decl / {
    limit = old_size[attribute("name")] + 0
    if (limit && attribute("size-in-bits") + 0 > limit)
        sub(/size-in-bits='[0-9]*'/, "size-in-bits='" limit "'")
}
/<data-member / { is_appended = limit && attribute("layout-offset-in-bits") + 0 >= limit }
!is_appended { print }
/<\/data-member>/ { is_appended = 0 }
