// The role of one account on GitLab's members page. The two columns are paired by position, as WebArena does.
(account) => {
  const accounts = document.querySelectorAll("td[data-label='Account'] span.gl-avatar-labeled-sublabel");
  const position = [...accounts].findIndex((label) => label.outerText === `@${account}`);
  return document.querySelectorAll("td.col-max-role span")[position]?.outerText ?? "";
}
