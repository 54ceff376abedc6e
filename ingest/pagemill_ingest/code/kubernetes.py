"""Kubernetes and OpenShift resources, and the Kustomize files that gather them."""

from pagemill_ingest.code.draft import Draft, Entity
from pagemill_ingest.code.yaml_tree import Item

# A field that holds a name, or a mapping with one, and the kind of resource that it names.
_TARGETS = {
    "configMap": "ConfigMap",
    "configMapRef": "ConfigMap",
    "configMapKeyRef": "ConfigMap",
    "secret": "Secret",
    "secretRef": "Secret",
    "secretKeyRef": "Secret",
    "secretName": "Secret",
    "imagePullSecrets": "Secret",
    "sourceSecret": "Secret",
    "pushSecret": "Secret",
    "claimName": "PersistentVolumeClaim",
    "volumeName": "PersistentVolume",
    "storageClassName": "StorageClass",
    "serviceAccountName": "ServiceAccount",
    "service": "Service",
    "serviceName": "Service",
    "backendRefs": "Service",
    "parentRefs": "Gateway",
    "ingressClassName": "IngressClass",
    "priorityClassName": "PriorityClass",
    "namespace": "Namespace",
}
_FILE_LISTS = ("resources", "bases", "components", "crds", "patches", "patchesStrategicMerge", "patchesJson6902")


def read_documents(draft: Draft, documents: list[Item]) -> bool:
    """Returns whether any of them is a resource."""
    found = False
    pending = list(documents)
    for document in pending:
        kind, version = document.get("kind").text, document.get("apiVersion").text
        if draft.facts.language == "kustomize" or version.startswith("kustomize."):
            draft.facts.language = "kustomize"
            _kustomization(draft, document)
        elif not (kind and version):
            continue
        elif kind in ("List", "Template"):
            pending += document.get("items").items + document.get("objects").items
        else:
            _references(draft, document, _define(draft, kind, document.get("metadata", "name"), document))
        if "openshift.io" in version:
            draft.facts.language = "openshift"
        found = True
    return found


def _define(draft: Draft, kind: str, name: Item, whole: Item) -> Entity | None:
    if not name.text:
        return None
    entity = draft.define(name.text, "resource", name.line, whole.line, whole.end)
    entity.qualified = f"{kind}.{name.text}"
    return entity


def _references(draft: Draft, document: Item, inside: Entity | None) -> None:
    for field, item in document.descendants():
        name = item if item.text else item.get("name")
        kind = item.get("kind").text or _TARGETS.get(field)
        if kind and name.text:
            word = name.text
            if kind == "ImageStreamTag":
                kind, word = "ImageStream", word.partition(":")[0]
            draft.mention(word, f"{kind}.{word}", name.line, inside)


def _kustomization(draft: Draft, document: Item) -> None:
    for field in _FILE_LISTS:
        for entry in document.get(field).items:
            if (path := entry.text or entry.get("path").text) and "\n" not in path:
                draft.depend(path, kind="include")
            _references(draft, entry, None)
    for field, kind in (("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")):
        for entry in document.get(field).items:
            _define(draft, kind, entry.get("name"), entry)
            for file in entry.get("files").items + entry.get("envs").items:
                draft.depend(file.text.rpartition("=")[2], kind="include")
