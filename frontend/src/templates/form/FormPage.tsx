import { LockOutlined } from "@ant-design/icons";
import { paths } from "@/app/paths";
import { useLanguage } from "@/app/i18n";
import { NotFound } from "@/app/RouteFailure";
import { useCan, useMe, useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { localizeSpec } from "../localizing";
import { useJobTemplateVersions } from "../queries";
import { scopeFrom, type Scope } from "../spec";
import { useText } from "../text";
import { nameFrom } from "./Basics";
import { BLANK } from "./draft";
import { TemplateForm } from "./TemplateForm";
import { useFormText } from "./text";

/** Blank, or with `?mode=copy|version&scope&name&version`, filled from a template. */
export function FormPage() {
  const [t, common] = [useText(), useCommonText()];
  const project = useProject().name;
  const [address] = useAddress();
  const [scope, name] = [scopeFrom(address.get("scope")), address.get("name")];
  const copying = address.get("mode") !== "version" || scope === "builtin";
  const isAdmin = useMe().is_admin;
  const refusal = useCan("developer")
    ? !copying && scope === "shared" && !isAdmin && t("needsAdmin")
    : common("needsDeveloper");
  if (refusal) {
    return (
      <Page title={t("newTemplate")} trail={[{ label: t("title"), to: paths.templates(project) }]}>
        <Empty icon={<LockOutlined />} title={refusal} />
      </Page>
    );
  }
  if (!scope || !name) return <TemplateForm start={BLANK} />;
  return <FromTemplate key={String(address)} {...{ scope, name, copying }} wanted={address.get("version")} />;
}

function FromTemplate({
  scope,
  name,
  wanted,
  copying,
}: {
  scope: Scope;
  name: string;
  wanted: string | null;
  copying: boolean;
}) {
  const [t, words] = [useFormText(), useText()];
  const language = useLanguage();
  const query = useJobTemplateVersions(useProject().name, scope, name);
  return (
    <Loaded query={query}>
      {(versions) => {
        const source = versions.find(({ version }) => !wanted || String(version) === wanted);
        if (!source) return <NotFound title={words("noSuchVersion", { wanted })} />;
        if (!copying) return <TemplateForm start={source.spec} base={source} />;
        const title = t("copyOf", { title: localizeSpec(source.spec, language).title });
        return <TemplateForm start={source.spec} renamed={{ title, name: nameFrom(title) }} />;
      }}
    </Loaded>
  );
}
