# PlantUML draws a sequence diagram as a PNG: fonts, Java 2D and ImageIO.
#: jdks 17
#: packages plantuml
#: timeout 300
#: modes tiered
#: on-request
set -eo pipefail
{ echo @startuml; for i in $(seq 40); do echo "P$((i % 7)) -> P$((i * i % 5)): call $i"; done; echo @enduml; } > calls.txt
$VM -Djava.awt.headless=true -jar /usr/share/plantuml/plantuml.jar -nometadata calls.txt
sha256sum calls.png
