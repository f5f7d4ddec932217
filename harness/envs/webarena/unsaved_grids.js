// Magento saves each admin grid's filters for the account, where the next arm would find them applied.
// In a read-only episode, those requests are answered here and never sent.
{
  const open = XMLHttpRequest.prototype.open;
  XMLHttpRequest.prototype.open = function (method, url, ...rest) {
    const saves = /\/mui\/bookmark\/(save|delete)/.test(url);
    return saves ? open.call(this, "GET", "data:application/json,[]", ...rest) : open.apply(this, arguments);
  };
}
