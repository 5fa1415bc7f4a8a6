"""Words that say nothing about a subject, though they are not stop words."""

from projmem.index.terms import terms

_WORDS = """
above across actually add again against all allow almost along already always another any anything appear
around ask available avoid away back bad based because become before begin behind below best better between
big both bring call came cannot case change check clear com come common consider contain continue correct
could create current day default describe detail different directly doc done down due during each early easy
either else end enough ensure etc even ever every everything exactly example exist expect false far few file
find fine first fix follow found four full further get give given go goes going gone good got great guide half
happen hard help her him his however http https important include info instead keep kept know last later least
leave less let like likely line list little long longer look lot made main make many matter md mean merge more
most move much name need never new next none note nothing now null number off often okay old once one only
onto org other otherwise out over overview own part per place please possible prefer project provide put quite
read readme really reason redacted remove require result right run said same say second section see seem
set several show simple since small some something sometimes soon specific start stay step still such summary
sure take tell thing think three through time today together took true try turn two under unless until up
update upon us use used useful using usual value via want way well whether while whole within without work
rather write wrong www yes yet them itself themselves mine ours yours us whose whatever whenever therefore
thus after actual automatically explicit explicitly behaviour behavior everyone someone anyone nobody ago
"""
# Words that any two texts about software share.
EVERYDAY = frozenset(terms(_WORDS))
# Words that steer a conversation.
CHATTER = frozenset(
    terms(
        "hi hello hey thanks please sorry ok okay yes yeah sure good great nice fine perfect right wrong "
        "go ahead keep continue proceed try again still now next wait stop done work look sound seem think "
        "know want need let make use see tell show give thing something anything all more same one up out off"
    )
)
